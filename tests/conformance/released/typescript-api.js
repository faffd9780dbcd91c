// This prints the facts about the TypeScript library that a program may rely on, one to a line.

import { fileURLToPath } from 'node:url';

import ts from 'typescript';

const ENTRIES = { '': 'mobmind-client', 'wire.': 'mobmind-client/wire' };
const declarations = (entry) => fileURLToPath(import.meta.resolve(entry)).replace(/js$/, 'd.ts');
const program = ts.createProgram(Object.values(ENTRIES).map(declarations), {
  strict: true,
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2022,
  types: [],
});
const checker = program.getTypeChecker();
const say = (name, fact) => console.log(`${name}: ${fact}`);
const isOurs = (symbol) =>
  !symbol.declarations?.[0]?.getSourceFile().fileName.includes('/lib/lib.');

// A union gains members as the schema grows, so only the names of plain types are compared.
function text(type) {
  const full = checker.typeToString(checker.getNonNullableType(type));
  return /^[\w[\] ]+$/.test(full) ? ` ${full}` : '';
}

function describeCalls(name, signatures) {
  for (const signature of signatures) {
    signature.parameters.forEach((parameter, place) =>
      say(name, `${place}${text(checker.getTypeOfSymbol(parameter))}`),
    );
    const needed = signature.parameters.filter(
      ({ valueDeclaration }) => !checker.isOptionalParameter(valueDeclaration),
    );
    say(name, `needs ${needed.length}`);
    say(name, `gives${text(checker.getAwaitedType(signature.getReturnType()))}`);
  }
}

function describeMembers(name, type) {
  for (const member of type.getProperties().filter(isOurs)) {
    if (member.name.startsWith('#')) continue;
    const held = checker.getTypeOfSymbol(member);
    const mark = member.flags & ts.SymbolFlags.Optional ? '?' : '';
    say(name, `${member.name}${mark}${text(held)}`);
    describeCalls(`${name}.${member.name}`, held.getCallSignatures());
  }
}

for (const [prefix, entry] of Object.entries(ENTRIES)) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(declarations(entry)));
  for (const exported of checker.getExportsOfModule(module)) {
    const name = prefix + exported.name;
    const isAlias = exported.flags & ts.SymbolFlags.Alias;
    const symbol = isAlias ? checker.getAliasedSymbol(exported) : exported;
    say(name, 'exists');
    if (symbol.flags & ts.SymbolFlags.Value && !/^wire\.(read|write)/.test(name)) {
      const type = checker.getTypeOfSymbol(symbol);
      describeCalls(name, [...type.getCallSignatures(), ...type.getConstructSignatures()]);
    }
    if (symbol.flags & ts.SymbolFlags.Type) {
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      if (!type.isUnion()) describeMembers(name, type);
      else for (const each of type.types) if (each.isLiteral()) say(name, `may be ${each.value}`);
    }
  }
}
