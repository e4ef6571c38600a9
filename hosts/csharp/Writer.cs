using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Reflection;

namespace Trotter
{
    /// <summary>A copy of a tuple, bag or map, whose items are keys and values in turn.</summary>
    sealed class Nested
    {
        public readonly char Tag;
        public readonly object[] Items;

        Nested(char tag, IEnumerable items, int depth)
        {
            if (depth > 100)
                throw new Refusal("it returned a value that is nested more than 100 deep", "");
            Tag = tag;
            Items = items.Cast<object>().Select(item => Snapshot(item, depth + 1)).ToArray();
        }

        static object Widened(object value) =>
            value is char || value is Enum ? value.ToString()
            : value is byte || value is sbyte || value is short || value is ushort ? Convert.ToInt32(value)
            : value is uint ? Convert.ToInt64(value)
            : value is ulong ? new BigInteger((ulong)value)
            : value is DateTime ? new DateTimeOffset((DateTime)value) : value;

        /// <summary>Taken at once, since a result may be lazy, or changed by the next call.</summary>
        public static object Snapshot(object value, int depth = 0)
        {
            if (value == null || value is IConvertible)
                return Widened(value);
            if (value is byte[] bytes)
                return bytes.Clone();
            if (value is IDictionary map)
                return new Nested('M', map.Keys.Cast<object>().SelectMany(key => new[] { key, map[key] }), depth);
            if (value is IEnumerable items)
                return new Nested(value is Row ? 'O' : 'B', items, depth);
            FieldInfo[] fields = Types.Fields(value.GetType());
            return fields == null ? value : new Nested('O', fields.Select(field => field.GetValue(value)), depth);
        }
    }

    /// <summary>Writes a reply.</summary>
    sealed class Writer : BinaryWriter
    {
        static readonly Dictionary<Type, char> Tags = new Dictionary<Type, char> {
            { typeof(bool), 'b' }, { typeof(int), 'i' }, { typeof(long), 'l' }, { typeof(float), 'f' },
            { typeof(double), 'd' }, { typeof(string), 's' }, { typeof(byte[]), 'y' },
            { typeof(BigInteger), 'I' }, { typeof(decimal), 'D' }, { typeof(DateTimeOffset), 't' },
        };

        byte[] scratch = new byte[0];
        int[] sizes;

        public Writer() : base(new MemoryStream()) { }

        /// <summary>Whether results of the type need no snapshot.</summary>
        public static bool TakesAsItIs(Type type) => type != typeof(byte[]) && Tags.ContainsKey(type);

        static char Tag(object value) =>
            value is string ? 's' : value == null ? 'n' : value is Nested nested ? nested.Tag
            : Tags.TryGetValue(value.GetType(), out char tag) ? tag : '?';

        void Reserve(int size)
        {
            if (size > scratch.Length)
                Array.Resize(ref scratch, Math.Max(size, 2 * scratch.Length));
        }

        public void Text(string text)
        {
            byte[] bytes = Utf8.Encode(text);
            Write(bytes.Length);
            Write(bytes);
        }

        void Head(char tag, int count)
        {
            Write((byte)tag);
            Write(count);
        }

        void Block(Array numbers)
        {
            int size = Buffer.ByteLength(numbers);
            Reserve(size);
            Buffer.BlockCopy(numbers, 0, scratch, 0, size);
            Write(scratch, 0, size);
        }

        static bool HasNulls(object[] values)
        {
            foreach (object value in values)
                if (value == null)
                    return true;
            return false;
        }

        public void Column(Array column)
        {
            Type type = column.GetType().GetElementType();
            if (type.IsPrimitive)
            {
                Head(Tags[type], column.Length);
                Block(column);
                return;
            }
            object[] values = column as object[] ?? column.Cast<object>().ToArray();
            char first = values.Length == 0 ? 'n' : Tag(values[0]);
            if (type == typeof(string) ? !HasNulls(values) : Array.TrueForAll(values, value => Tag(value) == first))
            {
                Part(first, values);
                return;
            }
            var parts = values.GroupBy(Tag).ToList();
            string tags = string.Concat(parts.Select(part => part.Key));
            Head('x', values.Length);
            Write(Array.ConvertAll(values, value => (byte)tags.IndexOf(Tag(value))));
            Write(parts.Count);
            foreach (var part in parts)
                Part(part.Key, part.ToArray());
        }

        void Part(char tag, object[] values)
        {
            Head(tag, values.Length);
            switch (tag)
            {
                case 'n': break;
                case 's': case 'y': Texts(values); break;
                case 'I': case 'D': Texts(Array.ConvertAll(values, value => value.ToString())); break;
                case '?': Texts(Array.ConvertAll(values, value => $"the {value.GetType().Name} {value}")); break;
                case 't':
                    Block(Array.ConvertAll(values, value => ((DateTimeOffset)value).ToUnixTimeMilliseconds()));
                    Block(Array.ConvertAll(values, value => (int)((DateTimeOffset)value).Offset.TotalSeconds));
                    break;
                case 'O': case 'B': case 'M':
                    int step = tag == 'M' ? 2 : 1;
                    Block(Array.ConvertAll(values, value => ((Nested)value).Items.Length / step));
                    for (int side = 0; side < step; side++)
                        Column(values.SelectMany(value => ((Nested)value).Items).Where((_, i) => i % step == side).ToArray());
                    break;
                default:
                    Array numbers = Array.CreateInstance(values[0].GetType(), values.Length);
                    values.CopyTo(numbers, 0);
                    Block(numbers);
                    break;
            }
        }

        /// <summary>Of strings, or of byte arrays.</summary>
        void Texts(object[] values)
        {
            Array.Resize(ref sizes, values.Length);
            var texts = values as string[]; // which spares a look at the type of each
            int end = 0;
            for (int i = 0; i < values.Length; i++)
            {
                string text = texts != null ? texts[i] : values[i] as string;
                var bytes = text == null ? (byte[])values[i] : null;
                int most = checked(end + 1 + (text == null ? bytes.Length : 3 * text.Length));
                if (most > scratch.Length)
                    Reserve(most);
                bytes?.CopyTo(scratch, end);
                end += sizes[i] = text == null ? bytes.Length : Utf8.Encode(text, scratch, end);
                scratch[end++] = 0;
            }
            Write(end);
            Write(scratch, 0, end);
            Write(sizes.Length);
            Block(sizes);
        }
    }
}
