import type { Guard } from './guard.ts';

export const guardResourceSets: Guard = async () => undefined;
