import { type ConfigMap, ConfigMaps } from '../api/core.ts';
import { keyOf, type NamespacedName } from '../api/meta.ts';
import { listFiles } from '../documents/files.ts';
import { Meter, SETTINGS_LIMITS } from '../documents/limits.ts';
import { type Document, readDocumentFiles, readDocuments } from '../documents/reader.ts';
import { filesInConfigMap } from '../documents/stored-files.ts';
import { onAbort } from '../kube/abort.ts';
import type { KubeClient } from '../kube/client.ts';
import { messageOf } from '../kube/errors.ts';
import { named } from '../runtime/cache.ts';
import type { State } from '../state/state.ts';
import { type Config, parseConfig } from './model/parse.ts';

export interface ConfigSources {
  /** Files and folders. Later ones override earlier ones. */
  config?: string[];
  /** A ConfigMap in Berth's namespace. With it, the files are not read. */
  configmapName?: string;
  namespace: string;
}

/** Undefined when no source is named. */
export async function readConfig(client: KubeClient, sources: ConfigSources): Promise<Config | undefined> {
  const { config: paths = [], configmapName: name, namespace } = sources;
  if (name) return configIn({ namespace, name }, await client.get(ConfigMaps, { namespace, name }));
  return paths.length > 0 ? readConfigFiles(paths) : undefined;
}

export async function readConfigFiles(paths: readonly string[]): Promise<Config> {
  // The Go operator descends into folders too.
  const files = (await Promise.all(paths.map((path) => listFiles(path, true)))).flat();
  if (files.length === 0) {
    throw new Error(`${paths.join(', ')}: holds no .yaml, .yml or .json file. Give --config the file itself.`);
  }
  return configOf(await readDocumentFiles(files, { meter: new Meter(SETTINGS_LIMITS) }), paths.join(', '));
}

/** Keeps `state.config` at the ConfigMap's last good contents until `signal` aborts. */
export async function followConfigMap(state: State, name: string, signal: AbortSignal): Promise<void> {
  const { cache, namespace, config, events, log } = state;
  const kind = named(ConfigMaps, { namespace, name });
  const reload = (configMap: ConfigMap | undefined): void => {
    try {
      if (config.load(configIn({ namespace, name }, configMap))) log.info({ configMap: name }, 'Reloaded the config');
    } catch (error) {
      const message = `Keeping the last good config. ${messageOf(error)}`;
      log.error(message);
      if (configMap) events.record(configMap, { type: 'Warning', reason: 'InvalidConfig', message });
    }
  };
  await cache.filled(kind);
  onAbort(signal, cache.of(kind).onChange(reload));
  reload(cache.of(kind).get(keyOf({ namespace, name })));
}

/** Each key is a source, in name order. */
function configIn(ref: NamespacedName, configMap: ConfigMap | undefined): Config {
  const source = `ConfigMap ${keyOf(ref)}`;
  if (!configMap) throw new Error(`${source} does not exist. Create it, or correct --configmap-name and --namespace.`);
  const meter = new Meter(SETTINGS_LIMITS);
  const documents = [...filesInConfigMap(configMap)].flatMap(([key, file]) =>
    readDocuments(file, `${source}, key ${key}`, { meter }),
  );
  return configOf(documents, source);
}

/** A failed export leaves an empty file. Taken at its word, it would remove every Purpose and selector. */
function configOf(documents: Document[], source: string): Config {
  if (documents.length === 0) throw new Error(`${source}: the config is empty. For the defaults, write {}.`);
  return parseConfig(documents);
}
