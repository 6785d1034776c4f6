import { beforeAll, describe } from 'vitest';
import { useFleet } from './sets-fixture.ts';
import { historiesSuite } from './sets-histories.suite.ts';
import { neighboursSuite, startAutoscaler } from './sets-neighbours.suite.ts';
import { pruningSuite } from './sets-pruning.suite.ts';
import { restoreSuite } from './sets-restore.suite.ts';
import { uninstallingSuite } from './sets-uninstalling.suite.ts';

// The suites share two control planes: the platform cluster and one user cluster.
useFleet();
beforeAll(startAutoscaler);

describe('taking a set off clusters', uninstallingSuite);
describe('what sync may delete', pruningSuite);
describe('beside other controllers', neighboursSuite);
describe('random histories', historiesSuite);
describe('after a restore or a reset', restoreSuite);
