import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { KubeObject } from '../../../src/api/meta.ts';
import type { WatchEvent } from '../../../src/kube/client.ts';
import { type Change, Store } from '../../../src/runtime/store.ts';

/** `a1@5` is the object named `a`, with uid `a1`, at version 5. */
function object(id: string, metadata: object = {}, rest: object = {}): KubeObject {
  const [uid = '', resourceVersion] = id.split('@');
  return {
    apiVersion: 'v1',
    kind: 'Thing',
    metadata: { name: uid[0] ?? '', uid, resourceVersion, ...metadata },
    ...rest,
  };
}

const idOf = ({ metadata }: KubeObject) => `${metadata.uid}@${metadata.resourceVersion}`;
const terminating = { deletionTimestamp: '2026-01-01T00:00:00Z' };

function play(store: Store<KubeObject>, step: string): Change<KubeObject>[] {
  const [verb, id = '', ...ids] = step.split(' ');
  if (verb === 'begin') store.beginList();
  else if (verb === 'list') return store.replace({ resourceVersion: id, items: ids.map((id) => object(id)) });
  else if (verb === 'absorb') return store.absorb(object(id));
  else if (verb === 'finalized') return store.absorb(object(id, terminating));
  else if (verb === '404') return store.bury(object(id));
  else return store.observe({ type: verb as WatchEvent<KubeObject>['type'], object: object(id) });
  return [];
}

describe('starting from a1@5 in a list at version 10', () => {
  test.each([
    ['a write shows once', 'absorb a1@11, MODIFIED a1@11', '~a1@11'],
    ['events older than a write are ignored', 'absorb a1@13, MODIFIED a1@12, MODIFIED a1@13', '~a1@13'],
    ['events newer than a write are not', 'absorb a1@11, MODIFIED a1@11, MODIFIED a1@12', '~a1@11 ~a1@12'],
    ['writes may return out of order', 'absorb a1@12, absorb a1@11, MODIFIED a1@11, MODIFIED a1@12', '~a1@12'],
    ['versions are numbers', 'absorb a1@9, absorb a1@100, absorb a1@99, MODIFIED a1@100', '~a1@100'],
    [
      'beyond a double',
      'absorb a1@9007199254740992, MODIFIED a1@9007199254740993',
      '~a1@9007199254740992 ~a1@9007199254740993',
    ],
    ['a slow write does not undo a deletion', 'DELETED a1@12, absorb a1@11', '-a1@5'],
    ['a write that recreates is delete, add', 'absorb a2@12, DELETED a1@11, ADDED a2@12', '-a1@5 +a2@12'],
    ['so is a relist that recreates', 'begin, list 20 a2@15', '-a1@5 +a2@15'],
    ['a relist reports only differences', 'begin, list 20 a1@5 b1@15, begin, list 30 b1@15', '+b1@15 -a1@5'],
    ['the last finalizer goes at the old version', 'finalized a1@5, DELETED a1@11', '-a1@5'],
    ['a finalized object stays gone', 'finalized a1@12, MODIFIED a1@11, MODIFIED a1@12, DELETED a1@13', '-a1@5'],
    ['even if it was never seen', 'finalized b1@12, ADDED b1@11, MODIFIED b1@12, DELETED b1@13', ''],
    [
      'a 404 stays gone',
      '404 a1@5, BOOKMARK @11, MODIFIED a1@12, absorb a1@13, MODIFIED a1@13, DELETED a1@14',
      '-a1@5',
    ],
    ['a 404 spares a successor', 'DELETED a1@11, ADDED a2@12, 404 a1@5', '-a1@5 +a2@12'],
    [
      'a 404 does not uncover a predecessor',
      'absorb a2@12, 404 a2@12, DELETED a1@11, ADDED a2@12, DELETED a2@13',
      '-a1@5 +a2@12 -a2@12',
    ],
    ['a write during a relist survives it', 'begin, absorb b1@21, list 20 a1@5, ADDED b1@21', '+b1@21'],
    ['unless the list is newer', 'begin, absorb b1@15, list 20 a1@5', '+b1@15 -b1@15'],
    ['a 404 during a relist survives it', 'begin, 404 a1@5, list 20 a1@15, DELETED a1@21', '-a1@5'],
    [
      'a restored etcd wins',
      'absorb a1@11, absorb b1@12, begin, list 3 a1@2, MODIFIED a1@4',
      '~a1@11 +b1@12 ~a1@2 -b1@12 ~a1@4',
    ],
    ['a restored etcd revives', '404 a1@5, begin, list 7 a1@5', '-a1@5 +a1@5'],
    ['a write outside the selector goes at a bookmark', 'absorb b1@11, BOOKMARK @12', '+b1@11 -b1@11'],
    ['as does its tombstone', 'absorb b1@11, 404 b1@11, BOOKMARK @12', '+b1@11 -b1@11'],
    ['a write that leaves the selector', 'absorb a1@11, DELETED a1@11', '~a1@11 -a1@11'],
  ])('%s', (_, steps, expected) => {
    const store = new Store<KubeObject>();
    play(store, 'list 10 a1@5');
    const changes = steps.split(', ').flatMap((step) => play(store, step));
    const told = changes.map(({ next, previous }) =>
      next ? `${previous ? '~' : '+'}${idOf(next)}` : `-${idOf(previous as KubeObject)}`,
    );
    expect(told.join(' ')).toBe(expected);
    expect(store.unconfirmed).toBe(0);
  });
});

test.each([
  ['a finalizer', object('a1@5', { ...terminating, finalizers: ['x/y'] })],
  ['a grace period', object('a1@5', { ...terminating, deletionGracePeriodSeconds: 30 })],
  ["a Namespace's own finalizer", object('a1@5', terminating, { kind: 'Namespace', spec: { finalizers: ['x'] } })],
])('a terminating object is kept by %s', (_, kept) => {
  const store = new Store<KubeObject>();
  store.absorb(kept);
  expect(store.values()).toEqual([kept]);
});

test('after a restore, other content under the same version is a change', () => {
  const store = new Store<KubeObject>();
  play(store, 'list 10 a1@5');
  const restored = object('a1@5', { labels: { from: 'backup' } });
  expect(store.replace({ resourceVersion: '6', items: [restored] })).toEqual([
    { next: restored, previous: object('a1@5') },
  ]);
});

test("drops managedFields without touching the caller's object", () => {
  const store = new Store<KubeObject>();
  const written = object('a1@5', { managedFields: [] });
  store.absorb(written);
  expect(store.get('a')).toEqual(object('a1@5'));
  expect(written.metadata).toHaveProperty('managedFields');
});

test('however answers, events and lists interleave, it never goes back, and ends equal to the server', () => {
  const verbs = ['write', 'write', 'delete', 'finalize', 'get', 'answer', 'answer', 'event', 'event', 'list'] as const;
  const step = fc.tuple(fc.constantFrom(...verbs), fc.constantFrom('a', 'b'), fc.nat(5));
  const property = fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
    const store = new Store<KubeObject>();
    const server = new Map<string, KubeObject>();
    const log: WatchEvent<KubeObject>[] = [];
    const answers: (() => void)[] = [];
    const mirror = new Map<string, KubeObject>();
    const newestShown = new Map<string, number>();
    let cursor = 0;
    let listing: (() => void) | undefined;

    const versionOf = (of: KubeObject) => Number(of.metadata.resourceVersion);
    const tell = (changes: Change<KubeObject>[]) => {
      for (const { next, previous } of changes) {
        const { name } = ((next ?? previous) as KubeObject).metadata;
        expect(previous).toBe(mirror.get(name));
        if (next) {
          expect(versionOf(next)).toBeGreaterThan(newestShown.get(name) ?? 0);
          newestShown.set(name, versionOf(next));
          mirror.set(name, next);
        } else mirror.delete(name);
      }
    };
    const absorb = (result: KubeObject) => () => {
      tell(store.absorb(result));
      const shown = store.get(result.metadata.name);
      if (result.metadata.deletionTimestamp) expect(shown?.metadata.uid).not.toBe(result.metadata.uid);
      else if (shown) expect(versionOf(shown)).toBeGreaterThanOrEqual(versionOf(result));
      else expect(server.get(result.metadata.name)?.metadata.uid).not.toBe(result.metadata.uid);
    };
    const deliver = () => tell(store.observe(log[cursor++] as WatchEvent<KubeObject>));

    for (const [verb, name, pick] of steps) {
      const live = server.get(name);
      const successor = object(`${live?.metadata.uid ?? name + log.length}@${log.length + 1}`);
      if (verb === 'write') {
        server.set(name, successor);
        log.push({ type: live ? 'MODIFIED' : 'ADDED', object: successor });
        if (pick > 1) answers.push(absorb(successor));
      } else if ((verb === 'delete' || verb === 'finalize') && live) {
        server.delete(name);
        log.push({ type: 'DELETED', object: successor });
        if (verb === 'finalize') answers.push(absorb(object(idOf(live), terminating)));
      } else if (verb === 'get') {
        const cached = store.get(name);
        if (live) answers.push(absorb(live));
        else if (cached) answers.push(() => tell(store.bury(cached)));
      } else if (verb === 'answer') {
        answers.splice(pick % (answers.length || 1), 1)[0]?.();
      } else if (verb === 'event' && !listing && cursor < log.length) {
        deliver();
      } else if (verb === 'list' && listing) {
        listing();
      } else if (verb === 'list') {
        store.beginList();
        const list = { items: [...server.values()], resourceVersion: String(log.length) };
        listing = () => {
          tell(store.replace(list));
          cursor = Number(list.resourceVersion);
          listing = undefined;
        };
      }
    }
    listing?.();
    while (cursor < log.length) deliver();
    for (const answer of answers) answer();

    expect(mirror).toEqual(server);
    expect(new Set(store.values())).toEqual(new Set(server.values()));
    expect(store.unconfirmed).toBe(0);
  });
  fc.assert(property, { numRuns: 1_000 });
});
