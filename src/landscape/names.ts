import { createHash } from 'node:crypto';

// These hashes are openMCP's. Providers compute the same names, so they can never change.

const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';

function shake128(bytes: number, parts: string[]): Buffer {
  return createHash('shake128', { outputLength: bytes }).update(parts.join('/')).digest();
}

/** Eight characters that are safe in any name. */
export function h8(...parts: string[]): string {
  const digits = shake128(5, parts).readUIntBE(0, 5).toString(32).padStart(8, '0');
  return digits.replace(/./g, (digit) => BASE32.charAt(Number.parseInt(digit, 32)));
}

/** A version 8 UUID. */
export function uuid(...parts: string[]): string {
  const bytes = shake128(16, parts);
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x80, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Shortens a name to `length` characters at most, keeping different names different. */
export function cut(name: string, length: number): string {
  if (name.length <= length) return name;
  if (length <= 10) throw new RangeError(`cannot shorten a name to ${length} characters: the hash alone takes 10`);
  return `${name.slice(0, length - 10).replace(/[-.]+$/, '')}--${h8(name)}`;
}

/** The name that the API server would make of `generateName`: at most 63 characters, the last five from `entropy`. */
export function generatedName(prefix: string, entropy: string): string {
  return prefix.slice(0, 58) + h8(entropy).slice(0, 5);
}

/** 32 bits, and cheap enough for every cluster or node of a search, which a cryptographic hash is not. */
export function quickHash(text: string, seed = 0): number {
  let state = seed;
  for (let i = 0; i < text.length; i++) state = mix(state + text.charCodeAt(i));
  return state;
}

/** Spreads every bit over all the others. */
export function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
