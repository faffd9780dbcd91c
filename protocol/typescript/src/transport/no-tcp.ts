// This takes the place of tcp.ts outside Node.

import type { Dial } from './transport.js';

export const dialTcp: Dial | undefined = undefined;
