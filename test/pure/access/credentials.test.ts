import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLUSTERS, DECISIONS, History } from './history.ts';

const key = fc.constantFrom('a/shop', 'b/shop');
const clusterKey = fc.constantFrom(...CLUSTERS);
const step = (weight, method, ...args) => ({ weight, arbitrary: fc.tuple(fc.constant(method), ...args) });

const histories = fc.array(
  fc.oneof(
    step(6, 'ask', key, clusterKey),
    step(6, 'file', key, fc.constantFrom(undefined, undefined, '5s')),
    step(3, 'deleteRequest', key, fc.boolean()),
    step(1, 'deleteAccess', key, fc.boolean()),
    step(2, 'pause', key, fc.boolean()),
    step(1, 'unselect', key),
    step(2, 'untie', key),
    step(1, 'remakeCluster', clusterKey),
    step(1, 'cutOff'),
    step(3, 'route', key),
    step(2, 'provide', key),
    step(5, 'bind', clusterKey),
    step(1, 'sweep'),
    step(4, 'settle'),
  ),
  { minLength: 20, maxLength: 60 },
);

function faultsIn(steps, decisions) {
  const history = new History(decisions);
  for (const [method, ...args] of steps) history[method](...args);
  history.settle();
  return [...history.faults, ...history.credentialsWithoutReason()];
}

const options = { seed: 14, numRuns: 300 };

test('no credential outlives its request, or opens the namespace of the next', () => {
  fc.assert(
    fc.property(histories, (steps) => void expect(faultsIn(steps, DECISIONS)).toEqual([])),
    options,
  );
});

const { routingStep, planBinding } = DECISIONS;

test.each([
  ['nothing is swept', { isStray: () => false }, 'has no AccessRequest'],
  [
    'the binder does not wait',
    { planBinding: (landscape, name, sweep) => planBinding(landscape, name, sweep) },
    'can read',
  ],
  [
    'a pause holds everything back',
    {
      routingStep: (access, ...rest) =>
        Object.keys(access.metadata.annotations ?? {}).length > 0 ? { step: 'leave' } : routingStep(access, ...rest),
    },
    'has no request',
  ],
])('the same histories find a fault when %s', (_what, broken, fault) => {
  const found = (steps) =>
    faultsIn(steps, { ...DECISIONS, ...broken })
      .join()
      .includes(fault);
  expect(fc.sample(histories, options).some(found)).toBe(true);
});
