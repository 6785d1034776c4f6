import { readdir, readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../../src/install/generated-files.ts';
import { registrations } from '../../../src/install/registrations.ts';

const STALE = 'is stale: run "make generate"';

test.each([...generatedFiles()])('%s is what src/api generates', async (path, text) => {
  expect(await readFile(path, 'utf8'), `${path} ${STALE}`).toBe(text);
});

test('manifests/crds holds nothing else', async () => {
  const files = (await readdir('manifests/crds')).map((name) => `manifests/crds/${name}`);
  expect([...files, 'docs/api.md'].sort()).toEqual([...generatedFiles().keys()].sort());
});

test('every webhook has 3 s at most, and fails closed unless it is for deletions', async () => {
  const webhooks = (await registrations('berth-system')).flatMap((registration) => registration.webhooks);
  expect(webhooks.length).toBeGreaterThanOrEqual(6);
  for (const { name, timeoutSeconds, failurePolicy, rules } of webhooks) {
    expect(timeoutSeconds, name).toBeLessThanOrEqual(3);
    expect(failurePolicy, name).toBe(name.startsWith('deletions.') ? 'Ignore' : 'Fail');
    if (failurePolicy === 'Ignore') expect(rules.flatMap((rule) => rule.operations)).not.toContain('CREATE');
    // Nothing of Kubernetes' own depends on Berth.
    for (const group of rules.flatMap((rule) => rule.apiGroups)) expect(group).toMatch(/openmcp\.cloud$/);
  }
});
