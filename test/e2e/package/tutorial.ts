import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { inCheckout } from '../../../hack/checkout.js';

/** Runs each `sh` block, saves each `ts` block where its first line says, and looks for each `text` block's lines. */
export async function followPage(page, terminal) {
  const blocks = [...readFileSync(inCheckout(page), 'utf8').matchAll(/^```(\w+)\n(.*?)^```$/gms)];
  const languages = blocks.map(([, language]) => language);
  expect(['sh', 'ts', 'text']).to.include.members(languages);
  expect(languages).to.include.members(['sh', 'text']);
  let output;
  for (const [, language, text] of blocks) {
    if (language === 'text') {
      for (const line of text.trim().split('\n')) expect(output).to.contain(line);
    } else if (language === 'ts') {
      const [, path] = /^\/\/ (\S+)/.exec(text);
      await terminal.run(`mkdir -p "$(dirname ${path})"; cat >${path} <<'END'\n${text}END`);
    } else if (text.includes('# keeps running')) await terminal.keepRunning(text, "wrote the admin's kubeconfig");
    else output = await terminal.run(text, { fails: text.includes('# fails') });
  }
  await terminal.interrupt?.();
}

/** The first `sh` block after a heading of a page. */
export function scriptUnder(page, heading) {
  const [, script] = new RegExp(`^#+ ${heading}$.*?^\`\`\`sh\n(.*?)\n\`\`\``, 'ms').exec(
    readFileSync(inCheckout(page), 'utf8'),
  );
  return script;
}
