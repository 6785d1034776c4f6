import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readDocumentFiles } from '../../../src/documents/reader.ts';

export const EXAMPLE = fileURLToPath(new URL('../../../examples/service-provider', import.meta.url));

export const Greetings = {
  apiVersion: 'example.openmcp.cloud/v1alpha1',
  kind: 'Greeting',
  plural: 'greetings',
  namespaced: true,
};

export async function readExample(file: string) {
  return (await readDocumentFiles([join(EXAMPLE, file)])).map(({ value }) => value);
}
