/** Text that is HTML already. Only `html` makes it. */
class Markup {
  constructor(readonly text: string) {}
}

export type { Markup };

type Content = Markup | string | number | undefined | false | readonly Content[];

/** Everything put into the template is escaped, unless it came from `html` itself. */
export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + render(contents[index])).join(''));
}

function render(content: Content): string {
  if (content === undefined || content === false) return '';
  if (content instanceof Markup) return content.text;
  if (typeof content === 'object') return content.map(render).join('');
  return String(content).replace(/[&<>"']|[^\P{Cc}\n]/gu, (character) => `&#${character.charCodeAt(0)};`);
}
