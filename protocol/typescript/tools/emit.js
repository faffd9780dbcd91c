// Writes plain TypeScript types for the schema, and converters between them and flatc's accessors.

import { snake } from './schema.js';

// The key that tells a union's members apart. `kind` and `type` are taken by fields.
const TAGS = {
  EventBody: 'event',
  CommandBody: 'command',
  RequestBody: 'request',
  ReplyBody: 'reply',
  ClientBody: 'frame',
  ServerBody: 'frame',
};

const lines = (items, line) => items.map(line).join('\n');
const doc = (comment) => (comment ? `/** ${comment.replaceAll('\n', ' ')} */\n` : '');
const isOffset = ({ form }) => ['string', 'list', 'table', 'union'].includes(form);

function typeName(type, suffix) {
  switch (type.form) {
    case 'id':
      return 'bigint';
    case 'count':
      return 'number';
    case 'vec3':
      return 'Vec3';
    case 'enum':
      return type.name;
    case 'optional':
      return typeName(type.item, suffix);
    case 'list':
      return `${suffix ? 'readonly ' : ''}${typeName(type.item, suffix)}[]`;
    case 'table':
    case 'union':
      return type.name + suffix;
    default:
      return type.form;
  }
}

/** An expression that reads a field through the accessor `get`, or an item of it with `index`. */
function readValue(type, get, index = '') {
  const raw = `${get}(${index})`;
  switch (type.form) {
    case 'string':
      return `${raw} ?? ''`;
    case 'vec3':
      return `f.readVec3(${raw})`;
    case 'enum':
      return `${type.name}Names[${raw}] ?? 'unknown'`;
    case 'optional':
      return `f.maybe(${raw}, (box) => ${readValue(type.item, 'box.value')})`;
    case 'list':
      return `f.readList(t, ${get}Length(), (i) => ${readValue(type.item, get, 'i')})`;
    case 'table':
      return index ? `read${type.name}(${raw}!)` : `f.maybe(${raw}, read${type.name})`;
    case 'union':
      return `read${type.name}(${get}Type(), (into) => ${get}(into))`;
    default:
      return index ? `${raw}!` : raw;
  }
}

/** An expression that checks `value`, and gives the scalar or the offset to store. */
function writeValue(type, value, where, table, field) {
  switch (type.form) {
    case 'string':
      return `b.createString(f.string(${value}, ${where}))`;
    case 'count':
      return `f.count(${value}, ${type.most}, ${where})`;
    case 'vec3':
      return `f.writeVec3(b, ${value}, ${where})`;
    case 'enum':
      return `f.choice(${value}, ${type.name}Names, ${where})`;
    case 'optional':
      return `fb.${type.name}.create${type.name}(b, ${writeValue(type.item, value, where)})`;
    case 'table':
    case 'union':
      return `write${type.name}(b, ${value})`;
    case 'list': {
      const items = `f.list(${value}, ${where})`;
      if (type.item.form === 'vec3') return `f.writeVec3s(b, ${items}, ${where})`;
      const item = writeValue(type.item, 'item', where);
      return `fb.${table}.create${field}Vector(b, ${items}.map((item) => ${item}))`;
    }
    default:
      return `f.${type.form}(${value}, ${where})`;
  }
}

function emitEnum({ name, values }) {
  return `export const ${name}Names = ${JSON.stringify(values)} as const;
/** \`unknown\` stands for a value that is newer than this library. */
export type ${name} = (typeof ${name}Names)[number] | 'unknown';`;
}

function emitTypes({ name, comment, fields }) {
  const member = (suffix) => (field) => {
    const optional = suffix || ['optional', 'table', 'union'].includes(field.type.form);
    const type = typeName(field.type, suffix);
    return `${doc(field.comment)}${field.name}${optional ? '?' : ''}: ${type};`;
  };
  return `${doc(comment)}export interface ${name} {\n${lines(fields, member(''))}\n}
${doc(comment)}export interface ${name}Init {\n${lines(fields, member('Init'))}\n}`;
}

function emitReader({ name, fields }) {
  const member = (field) => `${field.name}: ${readValue(field.type, `t.${field.name}`)},`;
  return `export function read${name}(t: fb.${name}): ${name} {
return {\n${lines(fields, member)}\n};\n}`;
}

function emitWriter({ name, fields }, tags) {
  const stored = (field) =>
    writeValue(field.type, `v.${field.name}`, `'${name}.${field.name}'`, name, field.upper);
  // FlatBuffers wants strings, vectors and tables finished before their parent starts.
  const prepare = (field) =>
    `const ${field.name}Offset = v.${field.name} === undefined ? 0 : ${stored(field)};`;
  const add = (field) => {
    const value = isOffset(field.type) ? `${field.name}Offset` : stored(field);
    const kind =
      field.type.form === 'union'
        ? `fb.${name}.add${field.upper}Type(b, code${field.type.name}(v.${field.name})); `
        : '';
    return `if (v.${field.name} !== undefined) { ${kind}fb.${name}.add${field.upper}(b, ${value}); }`;
  };
  const keys = JSON.stringify([...fields.map((field) => field.name), ...tags]);
  return `const ${name}Keys = ${keys};
export function write${name}(b: Builder, v: ${name}Init): number {
f.onlyKeys(v, ${name}Keys, '${name}');
${lines(
  fields.filter((field) => isOffset(field.type)),
  prepare,
)}
fb.${name}.start${name}(b);
${lines(fields, add)}
return fb.${name}.end${name}(b);\n}`;
}

function emitUnion({ name, members }) {
  const tag = TAGS[name];
  const variants = (suffix) =>
    lines(members, (member) => `| ({ ${tag}: '${snake(member)}' } & ${member}${suffix})`);
  const read = (member) =>
    `case fb.${name}.${member}: return f.maybe(open(new fb.${member}()), ` +
    `(t) => Object.assign(read${member}(t), { ${tag}: '${snake(member)}' as const }));`;
  const write = (member) => `case '${snake(member)}': return write${member}(b, v);`;
  return `export const ${name}Names = ${JSON.stringify(members.map(snake))} as const;
export type ${name} =\n${variants('')};
export type ${name}Init =\n${variants('Init')};
function read${name}(code: number, open: <T>(into: T) => T | null): ${name} | undefined {
switch (code) {\n${lines(members, read)}\ndefault: return undefined;\n}\n}
function code${name}(v: ${name}Init): number {
return f.choice(v.${tag}, ${name}Names, '${tag}') + 1;\n}
function write${name}(b: Builder, v: ${name}Init): number {
code${name}(v);
switch (v.${tag}) {\n${lines(members, write)}\n}\n}`;
}

function emitTable(table, unions) {
  const owners = unions.filter(({ members }) => members.includes(table.name));
  const tags = [...new Set(owners.map(({ name }) => TAGS[name]))];
  const clash = table.fields.find((field) => tags.includes(field.name));
  if (clash) throw new Error(`${table.name}.${clash.name} has the name of its union's tag`);
  return [emitTypes(table), emitReader(table), emitWriter(table, tags)].join('\n');
}

export function emit({ enums, unions, tables }) {
  return `// Generated from protocol/schema by tools/generate.js. Do not edit.
import type { Builder } from 'flatbuffers';
import * as f from '../fields.js';
import type { Vec3 } from '../space.js';
import * as fb from './accessors.js';
${lines(enums, emitEnum)}
${lines(tables, (table) => emitTable(table, unions))}
${lines(unions, emitUnion)}
`;
}
