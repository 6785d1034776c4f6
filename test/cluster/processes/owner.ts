// Holds a control plane in the folder given, for a test to kill.
import { ControlPlane } from '../../../src/processes/control-plane.ts';
import { findPrograms } from '../../../src/processes/programs.ts';

process.on('disconnect', () => process.exit());
const [dir = ''] = process.argv.slice(2);
const plane = await ControlPlane.start({ dir, programs: await findPrograms(), name: 'test' });
process.send?.(plane.url);
