#include "lib/cli/front_command.h"

int main(int argc, char** argv) { return muster::cli::FrontMain(argc, argv); }
