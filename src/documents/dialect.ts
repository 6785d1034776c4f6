import { FAILSAFE_SCHEMA, type Mark, type State, Type, YAMLException } from 'js-yaml';

const NULL = /^(~|null|Null|NULL|)$/;
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const PREFIXED_INTEGER = /^0(x[\da-f]+|o[0-7]+|b[01]+)$/i;
const OCTAL = /^0[0-7]+$/;
const DECIMAL = /^(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const MAPPING_AS_KEY = String({});

/**
 * YAML as kubectl reads it, so that a file means the same to both. That is neither 1.1 nor 1.2:
 * `0644` is octal and `yes` is true, but dates and `12:30` stay strings.
 */
export const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar('null', (text) => (NULL.test(text) ? null : undefined)),
    scalar('bool', toBoolean),
    scalar('float', toNumber),
    scalar('merge', (text) => (text === '<<' ? text : undefined)),
  ],
  explicit: [scalar('int', toNumber), scalar('binary', (text) => Buffer.from(text, 'base64').toString())],
});

/** The parser would silently turn `{{ name }}` into an object whose key is the text `[object Object]`. */
export function refuseMappingAsKey({ kind, result, line }: State): void {
  if (kind === 'mapping' && Object.hasOwn(result, MAPPING_AS_KEY)) {
    throw new YAMLException('a key must be text; is this a template that was not rendered?', { line } as Mark);
  }
}

/** `convert` returns undefined for text that is not of this type. */
function scalar(name: string, convert: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => convert(text ?? '') !== undefined,
    construct: (text: string | null) => convert(text ?? ''),
  });
}

function toBoolean(text: string): boolean | undefined {
  if (TRUE.test(text)) return true;
  return FALSE.test(text) ? false : undefined;
}

function toNumber(text: string): number | undefined {
  if (!/^[-+.\d]/.test(text)) return undefined;
  const digits = text.replaceAll('_', '').replace(/^[-+]/, '');
  if (!PREFIXED_INTEGER.test(digits) && !DECIMAL.test(digits)) return undefined;
  const magnitude = OCTAL.test(digits) ? Number.parseInt(digits, 8) : Number(digits);
  if (!Number.isFinite(magnitude)) return undefined;
  return text.startsWith('-') ? -magnitude : magnitude;
}
