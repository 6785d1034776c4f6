import { expect, onTestFinished, test } from 'vitest';
import { only } from '../../../src/runtime/cache.ts';
import { contextFor } from '../../../src/runtime/context.ts';
import { after, controller, together } from '../../../src/runtime/controller.ts';
import { atStart, on } from '../../../src/runtime/watch.ts';
import { admin, ConfigMaps, configMap, log, namespace, warnings } from './fixture.ts';

/** Runs a controller until the test ends, or until `stop`. */
function start(run) {
  const running = new AbortController();
  const ended = run(contextFor(admin, log, running.signal), running.signal);
  const stop = () => {
    running.abort();
    return ended;
  };
  onTestFinished(() => stop().catch(() => {}));
  return { ended, stop };
}

const create = (name, data = {}) => admin.create(ConfigMaps, { ...configMap(name), data });

export function controllerSuite(): void {
  test('reconciles what exists and what changes, and those that an index relates to a change', async () => {
    const Here = only(ConfigMaps, { namespace });
    const byParent = { kind: Here, keyOf: ({ data }) => data?.parent };
    await Promise.all([create('parent'), create('child', { parent: 'parent' }), create('stranger')]);
    let seen = [];
    start(
      controller('test', ({ cache }) => ({
        for: Here,
        watches: [on(Here, ({ object }) => cache.lookUp(byParent, object.metadata.name))],
        reconcile: async ({ metadata }) => void seen.push(metadata.name),
      })),
    );
    await expect.poll(() => seen.toSorted()).toEqual(['child', 'parent', 'stranger']);

    seen = [];
    await admin.patch(ConfigMaps, { namespace, name: 'child' }, { data: { parent: 'stranger' } });
    await expect.poll(() => seen).toEqual(['child']);
    await admin.delete(ConfigMaps, { namespace, name: 'parent' });
    await admin.patch(ConfigMaps, { namespace, name: 'stranger' }, { data: { a: 'b' } });
    await expect.poll(() => seen).toEqual(['child', 'stranger', 'child']);
  });

  test('tries again after a failure and when asked to, and cleans up after its last reconcile', async () => {
    const steps = [];
    const { stop } = start(
      controller('test', () => ({
        watches: [atStart()],
        async reconcile() {
          steps.push('reconcile');
          if (steps.length === 1) throw new Error('not yet');
          return after(steps.length === 2 ? 1 : Infinity);
        },
        stop: async () => steps.push('stop'),
      })),
    );
    await expect.poll(() => steps.length).toBe(3);
    await stop();
    expect([steps, warnings().length]).toEqual([['reconcile', 'reconcile', 'reconcile', 'stop'], 1]);
  });

  test('one that cannot start stops the others, and its failure is told', async () => {
    let stopped = false;
    const healthy = controller('healthy', () => ({
      reconcile: async () => undefined,
      stop: async () => (stopped = true),
    }));
    const Unknown = { ...ConfigMaps, plural: 'nothings' };
    const broken = controller('broken', () => ({ reads: [Unknown], reconcile: async () => undefined }));
    await expect(start(together(healthy, broken)).ended).rejects.toMatchObject({ status: 404 });
    expect(stopped).toBe(true);
  });
}
