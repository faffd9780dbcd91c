// Reads the JSON form of the schema, as `flatc --jsonschema` writes it, into a plain model.

const PREFIX = 'mobmind_wire_';

export const pascal = (name) => name.replace(/(?:^|_)(.)/g, (_, letter) => letter.toUpperCase());
export const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
export const snake = (name) => name.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();

function fieldType(property, definitions) {
  if (property.type === 'array') {
    return { form: 'list', item: fieldType(property.items, definitions) };
  }
  if (property.type === 'integer') {
    if (property.minimum !== 0) throw new Error('signed integers are not supported');
    return property.maximum > 2 ** 32 ? { form: 'id' } : { form: 'count', most: property.maximum };
  }
  if (property.type) return { form: property.type };

  const name = property.$ref.split(PREFIX)[1];
  const definition = definitions[PREFIX + name];
  if (definition.enum) return { form: 'enum', name };
  if (name === 'Vec3') return { form: 'vec3' };
  if (name.startsWith('Optional')) {
    return { form: 'optional', name, item: fieldType(definition.properties.value, definitions) };
  }
  return { form: 'table', name };
}

function tableFields(properties, definitions) {
  return Object.entries(properties)
    .filter(([name]) => !properties[name.replace(/_type$/, '')]?.anyOf)
    .concat(Object.entries(properties).filter(([, property]) => property.anyOf))
    .map(([name, property]) => ({
      name: camel(name),
      upper: pascal(name),
      comment: property.description,
      type: property.anyOf
        ? { form: 'union', name: properties[`${name}_type`].$ref.split(PREFIX)[1] }
        : fieldType(property, definitions),
    }));
}

export function readSchema({ definitions }) {
  const schema = { enums: [], unions: [], tables: [] };
  for (const [key, definition] of Object.entries(definitions)) {
    const name = key.slice(PREFIX.length);
    if (definition.enum?.[0] === 'NONE') {
      schema.unions.push({ name, members: definition.enum.slice(1) });
    } else if (definition.enum) {
      schema.enums.push({ name, values: definition.enum.map((value) => value.replace(/_$/, '')) });
    } else if (name !== 'Vec3' && !name.startsWith('Optional')) {
      const fields = tableFields(definition.properties, definitions);
      schema.tables.push({ name, comment: definition.description, fields });
    }
  }
  return schema;
}
