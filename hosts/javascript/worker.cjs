// Answers the engine's requests, one at a time, until its input ends.
'use strict';

const fs = require('node:fs');
const { Reader, Writer, snapshot } = require('./columns.cjs');
const { Unit } = require('./unit.cjs');

const NO_ROW = -1;

const units = [];
const states = new Map(); // the objects of all aggregates, by number
let row = NO_ROW; // that is being computed

function eachRow({ count, columns }, call) {
  const results = new Array(count);
  const given = new Array(columns.length);
  for (row = 0; row < count; row++) {
    for (let i = 0; i < columns.length; i++) given[i] = columns[i][row];
    results[row] = call(given);
  }
  row = NO_ROW;
  return results;
}

function aggregate(kind, unit, Class, request, reply) {
  const numbers = request.column();
  const objects = numbers.map((number) => states.get(number) ?? states.set(number, new Class()).get(number));
  if (kind === 'U') {
    eachRow(request.callArguments(), (given) => objects[row].add(...given));
  } else if (kind === 'M') {
    request.column().forEach((saved, i) => objects[i].merge(unit.restore(saved)));
  } else {
    numbers.forEach((number) => states.delete(number));
    reply.column(objects.map((state) => (kind === 'S' ? unit.save(state) : snapshot(state.result()))));
  }
}

function perform(kind, number, name, request, reply) {
  if (kind === 'L') {
    const [file, , directory, code] = [request.text(), request.text(), request.text(), request.text()];
    units[number] = new Unit(file);
    units[number].load(directory, code);
    units[number].describe(code, reply);
    return;
  }
  const target = units[number].functions.get(name);
  if (kind === 'C') {
    request.number();
    reply.column(eachRow(request.callArguments(), (given) => snapshot(target(...given))));
  } else {
    aggregate(kind, units[number], target, request, reply);
  }
}

function answer(request) {
  const [kind, number, name] = [String.fromCharCode(request.number()), request.number(), request.text()];
  let reply = new Writer(0);
  try {
    perform(kind, number, name, request, reply);
  } catch (error) {
    reply = new Writer(1);
    reply.numbers(units[number].lineOf(error), row);
    reply.text(String(error));
    reply.text('');
    row = NO_ROW;
  }
  return reply.message();
}

function read(size) {
  const bytes = Buffer.allocUnsafe(size);
  for (let at = 0; at < size;) {
    const got = fs.readSync(0, bytes, at, size - at);
    if (!got) process.exit(0);
    at += got;
  }
  return bytes;
}

// The event loop never runs, so printing must not wait for it.
const printer = new (require('node:stream').Writable)();
printer.write = (text) => {
  fs.writeFileSync(2, text);
  return true;
};
Object.defineProperties(process, { stdout: { value: printer }, stderr: { value: printer } });

for (;;) fs.writeFileSync(1, answer(new Reader(read(read(8).readUInt32LE(4)))));
