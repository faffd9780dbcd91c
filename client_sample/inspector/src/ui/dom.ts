// The page is built from elements and text nodes only, so a name can never become markup.

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | undefined>;

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Found;
}

function setAttribute(element: HTMLElement, name: string, value: string): void {
  // The page's content security policy allows styles only by this route.
  if (name === 'style') element.style.cssText = value;
  else element.setAttribute(name, value);
}

/** A call looks like `h('p.muted', {title: 'Why'}, 'text')`. The attributes may be left out. */
export function h(selector: string, first?: Attributes | Child, ...rest: Child[]): HTMLElement {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  const hasAttributes = typeof first === 'object' && !(first instanceof Node);
  if (classes.length > 0) element.className = classes.join(' ');
  for (const [name, value] of Object.entries(hasAttributes ? first : {})) {
    if (value !== undefined) setAttribute(element, name, value);
  }
  for (const child of hasAttributes ? rest : [first, ...rest]) if (child) element.append(child);
  return element;
}

function patch(old: ChildNode, fresh: Node): void {
  if (old.isEqualNode(fresh)) return;
  if (
    !(old instanceof HTMLElement && fresh instanceof HTMLElement) ||
    old.tagName !== fresh.tagName
  ) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames())
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  }
  fill(old, ...fresh.childNodes);
}

/** This sets an element's children, keeping those that it can, so that focus and clicks survive. */
export function fill(parent: HTMLElement, ...children: Child[]): void {
  const fresh = children.flatMap((child) => {
    if (!child) return [];
    return typeof child === 'string' ? document.createTextNode(child) : child;
  });
  const old = [...parent.childNodes];
  fresh.forEach((node, i) => (i < old.length ? patch(old[i], node) : parent.append(node)));
  for (const extra of old.slice(fresh.length)) extra.remove();
}

/** This calls back with the value of `data-NAME` on whatever was clicked within an element. */
export function onClickOf(parent: HTMLElement, name: string, act: (value: string) => void): void {
  parent.addEventListener('click', ({ target }) => {
    const value = (target as Element).closest<HTMLElement>(`[data-${name}]`)?.dataset[name];
    if (value !== undefined) act(value);
  });
}
