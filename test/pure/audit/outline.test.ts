import { expect, test } from 'vitest';
import { ClusterProviders } from '../../../src/api/cluster-provider.ts';
import { heldBy } from '../../../src/audit/findings/left-behind.ts';
import { outlineOf } from '../../../src/audit/outline.ts';
import { provider } from '../../support/objects.ts';

test("a provider's outline tells what it has left behind, and not what its pods said", () => {
  const conditions = [
    { type: 'LeftBehind', status: 'True', message: 'The data of Cluster a/b is kept.' },
    { type: 'Ready', status: 'False', message: 'It ended with: wrong password hunter2' },
  ];
  const outline = outlineOf(ClusterProviders, { ...provider('local'), status: { conditions } });
  expect(heldBy(outline)).toHaveLength(1);
  expect(JSON.stringify(outline)).not.toContain('hunter2');
});
