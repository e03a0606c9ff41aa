import type { Node } from 'typescript';
import { ts } from '../compiler.js';

const MAX_COLUMNS = 120;
const INDENT = '  ';

/**
 * Indents generated code, in which each statement is one line, and breaks the long lines. The result does not depend on
 * a project's formatter or its settings, so `generate --check` gives the same answer everywhere.
 */
export function format(text: string): string {
  const file = ts.createSourceFile('generated.ts', text, ts.ScriptTarget.Latest, true);
  return text.slice(0, file.getStart()) + mapChildren(file, (statement) => line(statement, '')) + '\n';
}

/** A node that starts a line. */
const line = (node: Node, indent: string): string =>
  indent + print(node, indent, indent.length + node.getWidth() >= MAX_COLUMNS);

function print(node: Node, indent: string, isTooLong: boolean): string {
  const inner = indent + INDENT;
  const lines = (members: readonly Node[], end: string) =>
    `\n${members.map((member) => `${line(member, inner).replace(/,$/, '')}${end}\n`).join('')}${indent}`;

  if (ts.isStringLiteral(node)) return node.getText().replace(/^"([^'\\]*)"$/, "'$1'");
  if (ts.isBlock(node)) return `{${lines(node.statements, '')}}`;
  if (isTooLong) {
    if (ts.isObjectLiteralExpression(node) && node.properties.length > 0) return `{${lines(node.properties, ',')}}`;
    if (ts.isArrayLiteralExpression(node) && node.elements.length > 0) return `[${lines(node.elements, ',')}]`;
    if (ts.isTypeLiteralNode(node)) return `{${lines(node.members, ';')}}`;
    if (ts.isInterfaceDeclaration(node)) return `${node.getText().replace(/\{.*/s, '')}{${lines(node.members, ';')}}`;
    if (ts.isIfStatement(node) && !node.elseStatement) {
      return `if (${print(node.expression, indent, false)}) {${lines([node.thenStatement], '')}}`;
    }
  }
  return mapChildren(node, (child) => print(child, indent, isTooLong));
}

/** The node's text with each child replaced. What lies between them, comments included, is kept. */
function mapChildren(node: Node, replace: (child: Node) => string): string {
  const { text } = node.getSourceFile();
  let result = '';
  let position = node.getStart();
  node.forEachChild((child) => {
    result += text.slice(position, child.getStart()) + replace(child);
    position = child.end;
  });
  return result + text.slice(position, node.end);
}
