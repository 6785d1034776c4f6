import { DEFINITIONS } from '../../src/api/definitions.ts';
import { isA, keyOf } from '../../src/api/meta.ts';
import { index } from '../../src/landscape/indexing.ts';
import { Landscape } from '../../src/landscape/landscape.ts';

/** An object as the API server would store it: with its defaults, and a uid made from its key. */
export function stored(object) {
  const definition = DEFINITIONS.find((known) => isA(known, object));
  const metadata = { uid: `uid-${keyOf(object.metadata).replace('/', '-')}`, resourceVersion: '1', ...object.metadata };
  return { ...object, metadata, ...(definition && { spec: definition.spec.parse(object.spec) }) };
}

/** A landscape of these objects, for tests of the pure core. */
export function indexOf(...objects): Landscape {
  const landscape = new Landscape();
  for (const object of objects.flat()) index(landscape, stored(object));
  return landscape;
}
