// The parts of `run` that need Node.js. usage: checks.cjs COMMAND [OUTPUTS [PICTURES]]

const assert = require('node:assert/strict');
const fs = require('node:fs');
const {pathToFileURL} = require('node:url');

const [command, outputs, pictures] = process.argv.slice(2);
const names = require('./names.json');
// Muster shows a line break as \n, and breaks what would be a command in a CI log.
const shownNames = names.map(name => name.replaceAll('\n', '\\n').replace('##[', '##\\['));
const read = file => fs.readFileSync(`${outputs}/${file}`, 'utf8');
const filesOf = format => fs.readdirSync(outputs).filter(file => file.endsWith(`.${format}`));

// Checks that a program drew each node and edge of the source, and all names as they are written.
function checkDrawing(file, labels, edges) {
  const count = pattern => read(file).match(pattern)?.length ?? 0;
  assert.deepEqual([labels.length, edges], [count(/^ *j\d+ ?\[/gm), count(/^ *j\d+ [-=]/gm)], file);
  // Mermaid wraps long labels, so white space does not count.
  const squeezed = texts => texts.map(text => text.replace(/\s/g, '')).sort();
  const sample = ['lint', 'build / compile', 'build / package', 'test 4 jobs', 'gpu may run', 'end', 'deploy skipped'];
  if (file.startsWith('names.')) assert.deepEqual(squeezed(labels), squeezed(shownNames));
  if (file.startsWith('sample.')) assert.deepEqual([squeezed(labels), edges], [squeezed(sample), 7]);
}

// Gives `check` a page that has no network, and fails if that reports an error or asks for a file.
async function inBrowser(check) {
  const browser = await require('playwright-core').chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
  try {
    const page = await browser.newPage({offline: true, viewport: {width: 1360, height: 760}});
    const problems = [];
    page.on('pageerror', error => problems.push(error.message));
    page.on('console', message => message.type() == 'error' && problems.push(message.text()));
    page.on('request', request => request.isNavigationRequest() || problems.push(request.url()));
    await check(page);
    assert.deepEqual(problems, []);
  } finally {
    await browser.close();
  }
}

function workflow() {
  const job = (name, i) => [`j${i}`, {name, 'runs-on': name, needs: i % 3 ? [`j${i - 1}`] : undefined, steps: [{run: 'make'}]}];
  console.log(JSON.stringify({name: names[1], on: 'pull_request', jobs: Object.fromEntries(names.map(job))}));
}

function graphviz() {
  const entities = {quot: '"', lt: '<', gt: '>', amp: '&'};
  const decode = text => text.replace(/&(#?)(\w+);/g, (_, isCode, it) => isCode ? String.fromCodePoint(it) : entities[it]);
  for (const file of filesOf('dot')) {
    const svg = read(`${file}.svg`);
    const labels = [...svg.matchAll(/class="node">.*?<\/g>/gs)].map(([node]) =>
      [...node.matchAll(/<text.*?>(.*?)<\/text>/g)].map(line => decode(line[1])).join('\n'));
    checkDrawing(file, labels, svg.split('class="edge"').length - 1);
  }
}

const mermaid = () => inBrowser(async page => {
  for (const library of ['mermaid', 'mermaid11']) {
    await page.goto('about:blank');
    await page.addScriptTag({path: require.resolve(`${library}/dist/mermaid.min.js`)});
    for (const file of filesOf('mermaid')) {
      await page.evaluate(async source => {
        document.body.innerHTML = (await window.mermaid.render('drawn', source)).svg;
      }, read(file));
      await page.screenshot({path: `${pictures}/${file}-${library}.png`, fullPage: true});
      checkDrawing(file, await page.locator('.node').allTextContents(), await page.locator('.flowchart-link').count());
      assert.equal(await page.evaluate('window.ran'), undefined);
    }
  }
});

async function checkSamplePage(page) {
  const jobs = () => page.locator('th button:visible').allInnerTexts();
  const press = async (...keys) => { for (const key of keys) await page.keyboard.press(key); };
  assert.deepEqual(await page.locator('main thead th').allInnerTexts(), ['job', 'pull_request', 'push main', 'schedule 0 2 * * *']);
  assert.deepEqual(await page.locator('tr:has(button:text-is("test")) td').allInnerTexts(), ['4 jobs', '6 jobs', '6 jobs']);
  assert.match(await page.innerText('#summary'), /8 jobs run, and 1 more if vars.GPU is 'true'/);

  await press('/');
  await page.keyboard.type('MACOS');
  assert.deepEqual(await jobs(), ['test']);
  await press('ArrowDown', 'Enter');
  assert.match(await page.innerText('#job'), /ci\.yml:3.*test \(windows-latest, 3\.13\).*2 rows left out/s);
  await press('Tab', 'Tab', 'Tab', 'Enter');
  assert.match(await page.innerText('#job'), /left out by the exclude .*ci\.yml:16/);
  await press('Escape');
  assert.equal(await page.evaluate('document.activeElement.textContent'), 'test');
  assert(await page.isHidden('#job'));

  await press('/', 'Backspace', 'Tab', 'ArrowDown', 'ArrowDown');
  assert.equal((await jobs()).length, 7);
  assert.match(await page.innerText('main summary'), /push main/);
  await page.click('tr:has(button:text-is("deploy")) td');
  assert.match(await page.innerText('#job'), /skipped on pull_request.*the `if` of deploy is false.*ci\.yml:31/s);
}

async function checkNamesPage(page) {
  assert.deepEqual(await page.locator('th button').allInnerTexts(), shownNames);
  for (const [i, name] of shownNames.entries()) {
    await page.locator('th button').nth(i).click();
    assert.equal(await page.innerText('#job td:nth-child(2)'), name);
  }
  assert.equal(await page.evaluate('window.ran'), undefined);
}

// The times are printed and not judged, as they depend on the machine.
async function measureLargePage(page) {
  console.log('milliseconds:', await page.evaluate(() => {
    const time = act => {
      const start = performance.now();
      act();
      document.querySelector('main').scrollHeight;  // This forces the layout.
      return Math.round(performance.now() - start);
    };
    const set = (id, value, event) => () => Object.assign(document.getElementById(id), {value}).dispatchEvent(new Event(event));
    return {
      load: Math.round(performance.getEntriesByType('navigation')[0].duration),
      search: time(set('search', 'cuda', 'input')),
      clear: time(set('search', '', 'input')),
      scenario: time(set('scenario', '1', 'change')),
      all: time(set('scenario', '', 'change')),
      choose: time(() => document.querySelector('th button').click()),
    };
  }));
  assert(await page.isVisible('#job table'));
}

const page = () => inBrowser(async page => {
  const checks = {'sample.html': checkSamplePage, 'names.html': checkNamesPage, 'large.html': measureLargePage};
  for (const file of filesOf('html')) {
    await page.goto(pathToFileURL(`${outputs}/${file}`).href);
    await checks[file](page);
    const backgrounds = new Set();
    for (const [colorScheme, width] of [['dark', 420], ['dark', 1360], ['light', 1360]]) {
      await page.emulateMedia({colorScheme});
      await page.setViewportSize({width, height: 760});
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), width);
      backgrounds.add(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
      await page.screenshot({path: `${pictures}/${file}-${colorScheme}-${width}.png`});
    }
    assert.equal(backgrounds.size, 2);
  }
});

({workflow, graphviz, mermaid, page})[command]();
