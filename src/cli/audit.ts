import { Command } from 'commander';
import type { Report } from '../audit/report.ts';
import { messageOf } from '../kube/errors.ts';
import { asJson, filenameFlag, objectNamespace, outputFlag, print, type ReportingFlags } from './reporting.ts';

type AuditFlags = ReportingFlags<'table' | 'json' | 'html'>;

export function auditCommand(): Command {
  return new Command('audit')
    .summary('check a landscape, or files, against the rules')
    .description(
      'Checks the live landscape against the rules. With -f it checks files and needs no cluster; add --kubeconfig or --context to see what they would change. -n is the namespace of objects that name none. Exits with 1 for a violation, and 2 if it could not run.',
    )
    .addOption(filenameFlag())
    .addOption(outputFlag('json', 'html'))
    .action(async (_flags, command: Command) => {
      try {
        const flags = command.optsWithGlobals<AuditFlags>();
        const report = await audit(flags, objectNamespace(command));
        await print(await render(report, flags.output));
        process.exitCode = report.summary.violations > 0 ? 1 : 0;
      } catch (error) {
        process.stderr.write(`error: ${messageOf(error)}\n`);
        process.exitCode = 2;
      }
    });
}

async function audit(flags: AuditFlags, namespace: string): Promise<Report> {
  const { auditCluster, readInventory } = await import('../audit/live.ts');
  const { withClient } = await import('./with-client.ts');
  if (!flags.filename) return withClient(flags, auditCluster);

  const { readFileObjects } = await import('../audit/files/read.ts');
  const { auditChanges, auditFiles } = await import('../audit/report.ts');
  const files = await readFileObjects(flags.filename, namespace);
  if (files.length === 0) process.stderr.write('warning: the files hold no object of a kind that Berth audits\n');
  if (flags.kubeconfig === undefined && flags.context === undefined) return auditFiles(files, Date.now());
  return auditChanges(files, await withClient(flags, readInventory));
}

async function render(report: Report, format: AuditFlags['output']): Promise<string> {
  if (format === 'json') return asJson(report);
  if (format === 'html') return (await import('../audit/output/page.ts')).reportPage(report);
  return (await import('../audit/output/text.ts')).reportText(report);
}
