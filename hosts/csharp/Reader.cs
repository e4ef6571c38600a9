using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Trotter
{
    /// <summary>Reads a request. Each column becomes an array of the type that is wanted.</summary>
    sealed class Reader
    {
        readonly byte[] bytes;
        int at;

        public Reader(byte[] bytes) { this.bytes = bytes; }

        /// <summary>Returns where the bytes that it skips begin.</summary>
        int Skip(int size) => (at += size) - size;

        public int Number() => bytes[at++] | bytes[at++] << 8 | bytes[at++] << 16 | bytes[at++] << 24;

        public string Text()
        {
            int size = Number();
            return Utf8.Decode(bytes, Skip(size), size);
        }

        /// <summary>Reads the start of a column of arguments, and returns their number.</summary>
        public int Arguments(out int count)
        {
            Skip(1);
            count = Number();
            return Number();
        }

        public Array Field(Type wanted)
        {
            Text();
            return Column(wanted, false);
        }

        Array Column(Type wanted, bool isItem) => (Array)Generic(nameof(ColumnOf), new[] { wanted }, isItem);

        object Generic(string name, Type[] types, params object[] arguments) =>
            typeof(Reader).GetMethod(name, Types.AllFields).MakeGenericMethod(types).Invoke(this, arguments);

        /// <summary>A bag's item that is wanted as no tuple is its only field.</summary>
        public T[] ColumnOf<T>(bool isItem = false)
        {
            char tag = (char)bytes[Skip(1)];
            int count = Number();
            switch (tag)
            {
                case 'n':
                    if (count > 0 && default(T) != null)
                        throw new Refusal($"a null inside an argument does not fit {typeof(T).Name}", "Declare the type with ?, as in int?.");
                    return new T[count];
                case 'x': return Mixed<T>(count, isItem);
                case 'T': return Tuples<T>(count, isItem);
                case 'O': return Cut<object, T>(Block<int>(count, 4), ColumnOf<object>(), items => new Row(items));
                case 'B':
                    return (T[])Generic(nameof(Bags), new[] { Types.Item(typeof(T)) ?? typeof(object), typeof(T) }, count);
                case 'M':
                    return (T[])Generic(nameof(Maps), new[] { Types.Entry(typeof(T))?[1] ?? typeof(object), typeof(T) }, count);
            }
            Array values = Simple(tag, count);
            return values.GetType() == typeof(T[]) ? (T[])values : values.Cast<object>().Select(As<T>).ToArray();
        }

        static T As<T>(object value)
        {
            Type wanted = Types.Plain(typeof(T));
            if (wanted.IsInstanceOfType(value))
                return (T)value;
            if (wanted == typeof(DateTime) && value is DateTimeOffset moment)
                return (T)(object)moment.LocalDateTime;
            if (wanted.IsEnum)
                return (T)Enum.Parse(wanted, (string)value);
            return (T)Convert.ChangeType(value is BigInteger ? value.ToString() : value, wanted);
        }

        Array Simple(char tag, int count)
        {
            switch (tag)
            {
                case 'b': return Block<bool>(count, 1);
                case 'i': return Block<int>(count, 4);
                case 'l': return Block<long>(count, 8);
                case 'f': return Block<float>(count, 4);
                case 'd': return Block<double>(count, 8);
                case 'y':
                    int next = StartTexts();
                    return Array.ConvertAll(Block<int>(count, 4), size => Slice(bytes, (next += size + 1) - size - 1, size));
                case 't':
                    return Block<long>(count, 8).Zip(Block<int>(count, 4), (millis, offset) =>
                        DateTimeOffset.FromUnixTimeMilliseconds(millis).ToOffset(TimeSpan.FromMinutes(offset / 60))).ToArray();
            }
            var texts = new string[count];
            int start = StartTexts();
            int[] sizes = Block<int>(count, 4);
            for (int i = 0; i < count; start += sizes[i++] + 1)
                texts[i] = Utf8.Decode(bytes, start, sizes[i]);
            return tag == 'I' ? Array.ConvertAll(texts, BigInteger.Parse) : tag == 'D' ? Array.ConvertAll(texts, Decimal) : (Array)texts;
        }

        static string Digits(string number) => number.Split('E')[0].Replace(".", "").Trim('-', '0');

        static decimal Decimal(string text)
        {
            if (decimal.TryParse(text, NumberStyles.Float, null, out decimal value) && Digits(value.ToString()) == Digits(text))
                return value;
            throw new Refusal($"{text} has too many digits for a decimal", "Cast the argument to double or chararray.");
        }

        T[] Block<T>(int count, int width)
        {
            var values = new T[count];
            Buffer.BlockCopy(bytes, Skip(count * width), values, 0, count * width);
            return values;
        }

        /// <summary>Moves on to the sizes of a column's texts, and returns where the texts begin.</summary>
        int StartTexts()
        {
            int start = Skip(Number());
            Number();
            return start;
        }

        T[] Mixed<T>(int count, bool isItem)
        {
            int which = Skip(count);
            T[][] parts = new T[Number()][].Select(_ => ColumnOf<T>(isItem)).ToArray();
            var next = new int[parts.Length];
            var values = new T[count];
            for (int i = 0; i < count; i++)
                values[i] = parts[bytes[which + i]][next[bytes[which + i]]++];
            return values;
        }

        T[] Tuples<T>(int count, bool isItem)
        {
            int width = Number();
            Type type = Types.Plain(typeof(T));
            FieldInfo[] fields = Types.Fields(type);
            if (fields == null && isItem)
                return (T[])Field(typeof(T));
            Array[] columns = Enumerable.Range(0, width).Select(i => Field(fields?[i].FieldType ?? typeof(object))).ToArray();
            bool hasConstructor = type.GetConstructor(Type.EmptyTypes) != null;
            var values = new T[count];
            for (int row = 0; row < count; row++)
            {
                object tuple = fields == null ? new Row(columns.Select(column => column.GetValue(row)))
                    : hasConstructor ? Activator.CreateInstance(type) : RuntimeHelpers.GetUninitializedObject(type);
                for (int i = 0; i < fields?.Length; i++)
                    fields[i].SetValue(tuple, columns[i].GetValue(row));
                values[row] = (T)tuple;
            }
            return values;
        }

        static T[] Slice<T>(T[] all, int start, int size)
        {
            var slice = new T[size];
            Array.Copy(all, start, slice, 0, size);
            return slice;
        }

        static T[] Cut<TItem, T>(int[] sizes, TItem[] items, Func<TItem[], object> make)
        {
            var values = new T[sizes.Length];
            for (int i = 0, start = 0; i < sizes.Length; start += sizes[i++])
                values[i] = (T)make(Slice(items, start, sizes[i]));
            return values;
        }

        T[] Bags<TItem, T>(int count)
        {
            Func<TItem[], object> make = items => Activator.CreateInstance(typeof(T), new object[] { items });
            if (typeof(T).IsAssignableFrom(typeof(List<TItem>)))
                make = items => new List<TItem>(items);
            else if (typeof(T) == typeof(TItem[]))
                make = items => items;
            else if (typeof(T).IsAssignableFrom(typeof(HashSet<TItem>)))
                make = items => new HashSet<TItem>(items);
            return Cut<TItem, T>(Block<int>(count, 4), ColumnOf<TItem>(typeof(T) != typeof(object)), make);
        }

        T[] Maps<TValue, T>(int count)
        {
            int[] sizes = Block<int>(count, 4);
            var entries = ColumnOf<string>().Zip(ColumnOf<TValue>(), Tuple.Create).ToArray();
            return Cut<Tuple<string, TValue>, T>(sizes, entries, some =>
            {
                var map = some.ToDictionary(entry => entry.Item1, entry => entry.Item2);
                return map is T ? map : Activator.CreateInstance(typeof(T), map);
            });
        }
    }
}
