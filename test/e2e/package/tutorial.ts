import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { inCheckout } from '../../../hack/checkout.js';

/** Its first line names the file. */
function saving(text) {
  const [, path] = /^(?:\/\/|#) (\S+)/.exec(text);
  return `mkdir -p "$(dirname ${path})"; cat >${path} <<'END'\n${text}END\n`;
}

/**
 * Runs each `sh` block, and looks for each line of a `text` block in what that printed. Saves the `ts` and `yaml` blocks.
 * Waits until the command that keeps running has printed each line of a `log` block, since the last save.
 */
export async function followPage(page, terminal) {
  const blocks = [...readFileSync(inCheckout(page), 'utf8').matchAll(/^```(\w+)\n(.*?)^```$/gms)];
  const languages = blocks.map(([, language]) => language);
  expect(['sh', 'ts', 'yaml', 'text', 'log']).to.include.members(languages);
  expect(languages).to.include.members(['sh', 'text']);
  let [output, saves] = ['', ''];
  for (const [, language, text] of blocks) {
    if (language === 'ts' || language === 'yaml') {
      saves += saving(text);
      continue;
    }
    // Together, so that they cost one build.
    if (saves) await terminal.save(saves);
    saves = '';
    const lines = text.trim().split('\n');
    if (language === 'text') for (const line of lines) expect(output).to.contain(line);
    else if (language === 'log')
      for (const line of lines) await terminal.untilPrinted(line.replace(/ [\d.]+ s\..*/, ''));
    else if (text.includes('# keeps running')) terminal.keepRunning(text);
    else output = await terminal.run(text, { fails: text.includes('# fails') });
  }
}

/** The first `sh` block after a heading of a page. */
export function scriptUnder(page, heading) {
  const [, script] = new RegExp(`^#+ ${heading}$.*?^\`\`\`sh\n(.*?)\n\`\`\``, 'ms').exec(
    readFileSync(inCheckout(page), 'utf8'),
  );
  return script;
}
