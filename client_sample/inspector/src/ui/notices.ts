import { capital } from '../words.js';
import { byId, fill } from './dom.js';

const TOAST_MS = 3500;

export interface Trouble {
  title: string;
  text: string;
  button: string;
  act(): void;
}

/** This is everything that tells the user of trouble, or asks for something. */
export class Notices {
  #toastTimer?: ReturnType<typeof setTimeout>;

  /** It stays until it is replaced, and dims the map, which is then out of date. */
  banner(trouble: Trouble | undefined): void {
    byId('banner').hidden = !trouble;
    byId('stage').classList.toggle('stale', trouble !== undefined);
    fill(byId('banner-title'), trouble?.title);
    fill(byId('banner-text'), trouble && capital(trouble.text));
    fill(byId('banner-action'), trouble?.button);
    byId('banner-action').onclick = () => trouble?.act();
  }

  /** This is a line in the middle of a map that has nothing to show. */
  placeholder(text: string | undefined): void {
    byId('empty').hidden = !text;
    fill(byId('empty'), text);
  }

  /** This is a line over a map that is still up to date. */
  warning(text: string | undefined): void {
    byId('warning').hidden = !text;
    fill(byId('warning'), text);
  }

  toast(text: string): void {
    const toast = byId('toast');
    toast.hidden = false;
    fill(toast, capital(text));
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
  }

  askForToken(refusal: string, use: (token: string) => void): void {
    const dialog = byId<HTMLDialogElement>('token-dialog');
    const input = byId<HTMLInputElement>('token');
    input.value = '';
    fill(byId('token-error'), capital(refusal));
    byId('token-form').onsubmit = () => use(input.value.trim());
    if (!dialog.open) dialog.showModal();
  }
}
