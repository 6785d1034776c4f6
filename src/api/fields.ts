import { type Schema, schemaOf } from './crd.ts';
import type { Definition } from './definition.ts';

export interface Field {
  /** Such as `spec.rules[].name`. */
  path: string;
  type: string;
  /** Whether it must be given when its parent is. */
  required: boolean;
  schema: Schema;
}

/** Every field of a kind's spec and status, each before those inside it. */
export function fieldsOf(definition: Definition): Field[] {
  return fieldsIn(schemaOf(definition), '').filter(({ path }) => path.includes('.'));
}

function fieldsIn({ properties = {}, required = [], items }: Schema, prefix: string): Field[] {
  if (items) return fieldsIn(items as Schema, `${prefix}[]`);
  return Object.entries(properties as Record<string, Schema>).flatMap(([name, schema]) => {
    const path = prefix ? `${prefix}.${name}` : name;
    return [{ path, type: typeOf(schema), required: required.includes(name), schema }, ...fieldsIn(schema, path)];
  });
}

function typeOf({ type, items, additionalProperties: values, anyOf }: Schema): string {
  if (items) return `list of ${typeOf(items as Schema)}`;
  if (values) return `map of ${typeOf(values as Schema)}`;
  return String(type ?? (anyOf ? 'quantity' : 'any'));
}
