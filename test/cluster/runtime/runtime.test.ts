import { describe } from 'vitest';
import { clientSuite } from './client.suite.ts';
import { controllerSuite } from './controller.suite.ts';
import { eventsSuite } from './events.suite.ts';
import { useControlPlane } from './fixture.ts';
import { informerSuite } from './informer.suite.ts';
import { leaseSuite } from './lease.suite.ts';

// One file, so that the suites share a control plane.
useControlPlane();

describe('KubeClient', clientSuite);
describe('EventRecorder', eventsSuite);
describe('Lease', leaseSuite);
describe('Informer', informerSuite);
describe('a controller', controllerSuite);
