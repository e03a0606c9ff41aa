import { expect } from 'chai';
import { readFileSync } from 'node:fs';
import { inCheckout } from '../../hack/checkout.js';
import { MARKERS } from '../../src/codegen/read/markers.js';

describe('the table of markers', () => {
  it('has every marker, and no other', () => {
    const [, section] = /^## Markers$(.*?)^## /ms.exec(readFileSync(inCheckout('docs/reference/markers.md'), 'utf8'));
    const rows = section.split('\n').filter((line) => line.startsWith('|'));
    const named = rows.flatMap((row) => Array.from(row.matchAll(/`@(\w+)/g), ([, name]) => name));
    expect([...new Set(named)]).to.have.members(Object.keys(MARKERS));
  });
});
