import { expect, test } from 'vitest';
import { cut, generatedName, h8, uuid } from '../../../src/landscape/names.ts';

test.each([
  [uuid('foo', 'foo'), 'ed00e8ed-8a09-8c62-a9b8-e6fc20255174'],
  [uuid('default', 'example'), '2bcf790e-815e-8ea9-857b-15be429583a5'],
  [uuid('default', 'my-controlplane'), '76d5b02a-48a3-8952-8fc9-20577e724f47'],
  [h8('default', 'example'), 'fphxsdub'],
  [h8('mcp--76d5b02a-48a3-8952-8fc9-20577e724f47', 'my-controlplane'), 'ad2klitc'],
  [h8('my-controlplane', 'token_admin'), 'pk5hu2by'],
  [cut('abcd.efghijklmnopqrstuvwxyz', 15), 'abcd--35l3mtbw'],
  [cut('fits', 4), 'fits'],
])("%s is openMCP's %s", (made, expected) => {
  expect(made).toBe(expected);
});

test('a name cannot be cut to the length of its hash', () => {
  expect(() => cut('a'.repeat(11), 10)).toThrow('cannot shorten');
});

test('a generated name fits a label', () => {
  expect(generatedName('a'.repeat(200), 'seed')).toMatch(/^a{58}[a-z2-7]{5}$/);
});
