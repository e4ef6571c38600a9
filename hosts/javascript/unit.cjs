// The user's code, and the functions and aggregates that it defines.
'use strict';

const { createRequire } = require('node:module');
const path = require('node:path');
const v8 = require('node:v8');
const vm = require('node:vm');

const AGGREGATE = 1;
const VARIADIC = 2;
const BY_SCHEMA = 4;

const isClass = (target) => /^class\b/.test(String(target));
const isAggregate = (target) => ['add', 'merge', 'result'].every((name) => target.prototype?.[name]);

class Unit {
  constructor(file) {
    this.file = file;
    this.functions = new Map(); // with the classes
  }

  /** The code is a function's body, as a module's is; a closure from its end looks up its names. */
  load(directory, code) {
    const requireHere = createRequire(path.resolve(this.file));
    process.chdir(directory);
    const given = { require: requireHere, module: { exports: {} }, exports: {}, print: console.log };
    const options = { filename: this.file };
    vm.compileFunction(code, [], options); // so that an open bracket is reported as the user left it
    Object.assign(globalThis, given);
    const find = vm.compileFunction(`${code}\n;return function () { return eval(arguments[0]); };`, [], options).call(globalThis);
    for (const name of new Set(code.match(/[\p{ID_Start}_$][\p{ID_Continue}$]*/gu))) {
      let value;
      try {
        value = find(name);
      } catch {
        continue; // a keyword, or not a name of the top level
      }
      if (typeof value === 'function' && (value.outputSchema || code.includes(String(value)))) {
        this.functions.set(name, value);
      }
    }
  }

  describe(code, reply) {
    for (const [name, target] of this.functions) {
      if (isClass(target) && !isAggregate(target)) continue;
      const line = code.slice(0, Math.max(code.indexOf(String(target)), 0)).split('\n').length;
      const schema = String(target.outputSchema ?? '');
      reply.text(name);
      reply.numbers(VARIADIC | (isAggregate(target) ? AGGREGATE : 0) | (schema ? BY_SCHEMA : 0), line);
      reply.text(schema);
      // As in JavaScript, a call may have any number of arguments. An aggregate skips nulls.
      reply.numbers(isAggregate(target) ? target.prototype.add.length : 0, 1);
      reply.text('');
      reply.numbers(isAggregate(target) ? 0 : 1);
    }
  }

  /** V8 copies no prototypes, so each object of the user's classes is listed with its class. */
  save(state) {
    const found = new Set([state]);
    const instances = [];
    for (const object of found) {
      const name = object.constructor?.name;
      if (this.functions.has(name) && this.functions.get(name) === object.constructor) {
        if (/\bthis\.#/.test(String(object.constructor))) {
          throw new TypeError(`the private members of ${name} cannot be passed between workers`);
        }
        instances.push([object, name]);
      }
      const members = ArrayBuffer.isView(object) ? []
        : object instanceof Map || object instanceof Set ? [...object].flat() : Object.values(object);
      for (const member of members) if (typeof member === 'object' && member) found.add(member);
    }
    return v8.serialize([state, instances]);
  }

  restore(bytes) {
    const [state, instances] = v8.deserialize(bytes);
    for (const [object, name] of instances) Object.setPrototypeOf(object, this.functions.get(name).prototype);
    return state;
  }

  /** The deepest line of the code that an exception came through, or 0. */
  lineOf(error) {
    const places = String(error?.stack).split(`${this.file}:`).slice(1);
    return places.length ? parseInt(places[0], 10) : 0;
  }
}

module.exports = { Unit };
