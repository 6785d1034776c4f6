import type { Guard } from './guard.ts';

export const guardAccess: Guard = async () => undefined;
