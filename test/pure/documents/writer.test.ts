import { expect, test } from 'vitest';
import { readDocuments } from '../../../src/documents/reader.ts';
import { toYaml } from '../../../src/documents/writer.ts';

test.each(['no', 'Y', '0777', '1_000', '0x1_F', '.5_0', '1e3', '1:30', '~', '2001-01-01', '<<', 'a\n b\n', 1000, true])(
  '%j is read back as it was written',
  (value) => expect(readDocuments(toYaml({ value }), 'file')[0].value).toEqual({ value }),
);
