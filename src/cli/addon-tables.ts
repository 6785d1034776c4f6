import { table } from '../audit/table.ts';
import type { AddonRow, ClusterRow } from '../sets/addons/catalog.ts';

export function addonsText(addons: AddonRow[], wide: boolean): string {
  return table(
    ['NAME', 'DEFAULT', 'CLUSTERS', 'DESCRIPTION', ...(wide ? ['ENABLED ON'] : [])],
    addons.map(({ name, enabledByDefault, enabledOn, selected, description }) => [
      name,
      enabledByDefault ? 'enabled' : 'disabled',
      `${enabledOn.length}/${selected}`,
      description,
      ...(wide ? [enabledOn.join(',')] : []),
    ]),
  );
}

export function setsText(sets: ClusterRow[], wide: boolean, colour: boolean): string {
  return table(
    ['NAME', 'CHOICE', 'STATE', 'OBJECTS', 'MESSAGE'],
    sets.map(({ name, choice, state = '', objects = '', messages }) => [
      name,
      choice,
      state,
      String(objects),
      messages.slice(0, wide ? undefined : 1).join(' '),
    ]),
    colour,
  );
}
