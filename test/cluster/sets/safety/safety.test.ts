import { beforeAll, describe } from 'vitest';
import { useFleet } from './fixture.ts';
import { historiesSuite } from './histories.suite.ts';
import { neighboursSuite, startAutoscaler } from './neighbours.suite.ts';
import { pruningSuite } from './pruning.suite.ts';
import { restoreSuite } from './restore.suite.ts';
import { uninstallingSuite } from './uninstalling.suite.ts';

// The suites share two control planes: the platform cluster and one user cluster.
useFleet();
beforeAll(startAutoscaler);

describe('taking a set off clusters', uninstallingSuite);
describe('what sync may delete', pruningSuite);
describe('beside other controllers', neighboursSuite);
describe('random histories', historiesSuite);
describe('after a restore or a reset', restoreSuite);
