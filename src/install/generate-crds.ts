import { writeFile } from 'node:fs/promises';
import { crdFiles } from './crd-files.ts';

// Run by "make generate", from the top of the checkout.
for (const [path, text] of crdFiles()) await writeFile(path, text);
