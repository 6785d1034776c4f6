import { describe, expect, test } from 'vitest';
import { FILE_LIMITS, Meter } from '../../../src/documents/limits.ts';
import { readDocuments } from '../../../src/documents/reader.ts';

const values = (text: string) => readDocuments(text, 'f.yaml').map(({ value }) => value);

describe('values', () => {
  test.each([
    ['several documents', 'a: 1\n---\nb: 2\n...\n---\nc: 3', [{ a: 1 }, { b: 2 }, { c: 3 }]],
    ['nothing', '', []],
    ['comments and empty documents', '# x\n---\n---\n# y\n---\na: 1 # z\n---\n', [{ a: 1 }]],
    ['CRLF and a BOM', '\uFEFFa: |\r\n  x\r\n  y\r\n---\r\nb: 2\r\n', [{ a: 'x\ny\n' }, { b: 2 }]],
    ['JSON with tabs', '{\n\t"a": [\n\t\t1\n\t],\n\t"b":"no"\n}', [{ a: [1], b: 'no' }]],
    ['a bracket closed under its key', 'a:\n  b: [\n    1,\n  ]\n', [{ a: { b: [1] } }]],
    ['a separator inside a block', 'a: |\n  ---\n  b\n', [{ a: '---\nb\n' }]],
    ['nested Lists', 'kind: List\nitems:\n- a: 1\n- {kind: List, items: [{b: 2}]}', [{ a: 1 }, { b: 2 }]],
    ['empty Lists', 'kind: List\nitems: []\n---\nkind: List\nitems:\n', []],
    ['typed Lists', 'kind: RoleList\nitems: [{kind: Role}]', [{ kind: 'Role' }]],
    ['another kind with items', 'kind: AllowList\nitems: [a]', [{ kind: 'AllowList', items: ['a'] }]],
    ['merge keys', 'a: &a {p: 1, q: 1}\nb: {<<: *a, q: 2}', [{ a: { p: 1, q: 1 }, b: { p: 1, q: 2 } }]],
    ['an empty tagged value', 'a: !!map\nb: !!str\n', [{ a: {}, b: '' }]],
    ['a document that is no object, for the caller to refuse', 'false', [false]],
  ])('%s', (_, text, expected) => {
    expect(values(text)).toEqual(expected);
  });

  test.each([
    ['0644', 420],
    ['0o17', 15],
    ['08', 8],
    ['0x1F', 31],
    ['-1_000', -1000],
    ['1e3', 1000],
    ['1.10', 1.1],
    ['yes', true],
    ['Off', false],
    ['~', null],
    ['"yes"', 'yes'],
    ['!!str 1', '1'],
    ['!!binary aGk=', 'hi'],
    ['500m', '500m'],
    ['1e999', '1e999'],
    ['12:30', '12:30'],
    ['2026-01-01T00:00:00Z', '2026-01-01T00:00:00Z'],
  ])('%s means what it means to kubectl', (text, expected) => {
    expect(values(`v: ${text}`)).toEqual([{ v: expected }]);
  });

  test.each([
    'a: &x\n  p: 1\nb: *x',
    'a: &x\n- 1\nb: *x',
    'a: &x\n  [1]\nb: *x',
    'a:\n  &x {p: 1}\nb: *x',
    'a: &x\n  &y p: [&z {}]\nb: *x',
    'a: !!map &x {p: 1}\nb: *x',
    'a: &x !!map\nb: *x',
    '{a: &x [[1]], b: *x}',
  ])('the anchor in %j is found', (text) => {
    const [{ a, b }] = values(text) as [{ a: object; b: object }];
    expect(b).toEqual(a);
  });

  test('an alias is a copy', () => {
    const [{ a, b }] = values('a: &a {p: 1}\nb: *a') as [{ a: object; b: object }];
    expect(b).toEqual(a);
    expect(b).not.toBe(a);
  });

  test('__proto__ is a key like any other', () => {
    expect(JSON.stringify(values('a: &a {__proto__: {p: 1}}\nb: {<<: *a}'))).toBe(
      '[{"a":{"__proto__":{"p":1}},"b":{"__proto__":{"p":1}}}]',
    );
  });

  test('an anchor may be used thousands of times', () => {
    const [list] = values(`- &a {p: 1, q: 2, r: 3}\n${'- {<<: *a}\n'.repeat(5000)}`);
    expect(list).toEqual(Array(5001).fill({ p: 1, q: 2, r: 3 }));
  });
});

describe.each(['\n', '\r\n'])('locate, with lines ending in %j', (newline) => {
  const text = [
    /*  1 */ '\uFEFF---',
    /*  2 */ '---',
    /*  3 */ '# comment',
    /*  4 */ 'kind: A',
    /*  5 */ 'spec:',
    /*  6 */ '  base: &base',
    /*  7 */ '    size: 1',
    /*  8 */ '  list:',
    /*  9 */ '  -',
    /* 10 */ '  - name: list',
    /* 11 */ '    "quoted key": [a,',
    /* 12 */ '      b]',
    /* 13 */ '  - {p: q,',
    /* 14 */ '     q: 2}',
    /* 15 */ '  copy: *base',
    /* 16 */ '  merged:',
    /* 17 */ '    <<: *base',
    /* 18 */ '---',
    /* 19 */ 'kind: List',
    /* 20 */ 'items:',
    /* 21 */ '- kind: B',
    /* 22 */ '- kind: C',
    /* 23 */ '  spec: {}',
  ].join(newline);

  test.each([
    [0, [], 4],
    [0, ['spec'], 5],
    [0, ['spec', 'missing', 'deeper'], 5],
    [0, ['spec', 'list', 1], 10],
    [0, ['spec', 'list', 1, 'quoted key', 1], 12],
    [0, ['spec', 'list', 2, 'q'], 14],
    [0, ['spec', 'list', 9], 8],
    [0, ['spec', 'copy'], 15],
    [0, ['spec', 'copy', 'size'], 7],
    [0, ['spec', 'merged', 'size'], 16],
    [1, [], 21],
    [2, ['spec', 'missing'], 23],
  ])('document %i at %j is on line %i', (index, path, line) => {
    expect(readDocuments(text, 'f.yaml')[index]?.locate(path)).toBe(`f.yaml:${line}`);
  });
});

describe('refusals', () => {
  const nested = (levels: number) => `a: ${'['.repeat(levels - 1)}${']'.repeat(levels - 1)}`;
  const chain = (length: number, link: (alias: string) => string) =>
    Array.from({ length }, (_, i) => `a${i}: &a${i} ${i === 0 ? '{}' : link(`*a${i - 1}`)}`).join('\n');

  test.each([
    ['bad indentation', 'a: 1\n---\nb:\n  c: 1\n d: 2\n', /^f\.yaml:5: bad indentation[^\n]*$/],
    ['a duplicate key', 'a: 1\nb: 2\na: 3\n', /^f\.yaml:3: duplicated mapping key; .*"---"/],
    ['a non-breaking space', 'a: 1\nb:\u00a02\nc: 3\n', /^f\.yaml:\d: .*; line 2 has a non-breaking space$/],
    ['a duplicate key in JSON', '{"a": 1,\n"a": 2}', /^f\.yaml:2: duplicated mapping key/],
    ['an unknown anchor', 'a: 1\nb: *c', /^f\.yaml:2: unidentified alias "c"$/],
    ['a template', 'a: 1\nb: {{ name }}\n', /^f\.yaml:2: a key must be text/],
    ['a List without a list', 'kind: List\nitems: 3', /^f\.yaml:2: the items of a List must be a list$/],
    ['a cycle', 'a: &a\n  b: *a', /^f\.yaml:2: an alias refers to a value that contains it$/],
    ['deep nesting', nested(201), /^f\.yaml:1: nested deeper than 200 levels$/],
    ['deep nesting through aliases', chain(300, (alias) => `[${alias}]`), /^f\.yaml:\d+: aliases nest deeper than 200/],
    ['an alias bomb', chain(30, (alias) => `[${Array(9).fill(alias)}]`), /^f\.yaml:8: aliases expand to more than 16/],
    ['a flood of one long text', `- &a ${'x'.repeat(2 ** 20)}\n${'- *a\n'.repeat(16)}`, /^f\.yaml:17: aliases expand/],
  ])('%s', (_, text, message) => {
    expect(() => values(text)).toThrow(message);
  });

  test('200 levels are allowed', () => {
    expect(values(nested(200))).toHaveLength(1);
  });

  // Lowered, since millions take seconds to parse.
  test.each([
    ['nodes', 9, 'a: [1, {}]\nb:\n- c\n- ~', '\n---\n', /^f\.yaml:\d: more than .* keys and values in all/],
    [
      'documents',
      3,
      'a: 1\n---\nkind: List\nitems:\n- b\n- c',
      '\n- d',
      /^f\.yaml: more than .* documents or items in all/,
    ],
  ])('one past the limit on %s', (name, limit, text, more, message) => {
    const limited = () => ({ meter: new Meter({ ...FILE_LIMITS, [name]: limit }) });
    expect(() => readDocuments(text, 'f.yaml', limited())).not.toThrow();
    expect(() => readDocuments(text + more, 'f.yaml', limited())).toThrow(message);
  });

  test('too much text', () => {
    expect(() => values('#'.repeat(FILE_LIMITS.bytes + 1))).toThrow('f.yaml: larger than 64 MiB');
  });
});
