using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Trotter
{
    /// <summary>
    /// An aggregate's object as bytes, for another worker that has loaded the same code. Objects are
    /// copied field by field, so they need no attribute. Hash tables are filled anew, since hashes
    /// differ between processes. A delegate is known by its place in a new object of the class.
    /// </summary>
    sealed class Saving
    {
        enum Mark : byte { Null, Seen, Delegate, Expected, Named }

        sealed class ByIdentity : IEqualityComparer<object>
        {
            public new bool Equals(object a, object b) => ReferenceEquals(a, b);
            public int GetHashCode(object value) => RuntimeHelpers.GetHashCode(value);
        }

        const string Hint = "Keep it in a static field, or make it where it is used.";
        readonly Type root;
        readonly List<Delegate> delegates = new List<Delegate>();
        readonly Dictionary<Type, FieldInfo[]> fields = new Dictionary<Type, FieldInfo[]>();
        readonly Dictionary<object, int> numbers = new Dictionary<object, int>(new ByIdentity());
        readonly List<object> restored = new List<object>();
        readonly bool isReady;

        public Saving(Type root)
        {
            this.root = root;
            Save(Activator.CreateInstance(root, true));
            isReady = true;
        }

        public byte[] Save(object state)
        {
            var bytes = new MemoryStream();
            numbers.Clear();
            Write(new BinaryWriter(bytes), state, root);
            return bytes.ToArray();
        }

        public object Restore(byte[] bytes)
        {
            restored.Clear();
            return Read(new BinaryReader(new MemoryStream(bytes)), root);
        }

        static bool IsTable(Type type) => Types.IsA(type, typeof(Dictionary<,>)) || Types.IsA(type, typeof(HashSet<>));

        static bool IsLocal(Type type) =>
            type.IsPointer || type == typeof(IntPtr) || type == typeof(IEqualityComparer) || Types.IsA(type, typeof(IEqualityComparer<>));

        FieldInfo[] Fields(Type type)
        {
            if (fields.TryGetValue(type, out FieldInfo[] known))
                return known;
            known = Types.InheritedFields(type).ToArray();
            if (known.Any(field => IsLocal(field.FieldType) && field.DeclaringType.Namespace != null))
                throw new Refusal($"its {type.Name} cannot be passed between workers", Hint);
            return fields[type] = known;
        }

        void Write(BinaryWriter to, object value, Type expected)
        {
            RuntimeHelpers.EnsureSufficientExecutionStack();
            if (value == null)
                to.Write((byte)Mark.Null);
            else if (value is Delegate function)
            {
                if (!isReady && function.Target?.GetType() != root)
                    delegates.Add(function);
                else if (!delegates.Contains(function))
                    throw new Refusal("its delegate cannot be passed between workers", Hint);
                to.Write((byte)Mark.Delegate);
                to.Write(delegates.IndexOf(function));
            }
            else if (numbers.TryGetValue(value, out int number))
            {
                to.Write((byte)Mark.Seen);
                to.Write(number);
            }
            else
            {
                Type type = value.GetType();
                to.Write((byte)(type == expected ? Mark.Expected : Mark.Named));
                if (type != expected)
                    to.Write(type.AssemblyQualifiedName);
                if (!type.IsValueType && !(value is string))
                    numbers.Add(value, numbers.Count);
                WriteContents(to, value, type);
            }
        }

        static void WriteBlock(BinaryWriter to, Array values)
        {
            var bytes = new byte[Buffer.ByteLength(values)];
            Buffer.BlockCopy(values, 0, bytes, 0, bytes.Length);
            to.Write(bytes);
        }

        static Array ReadBlock(BinaryReader from, Array values)
        {
            int size = Buffer.ByteLength(values);
            Buffer.BlockCopy(from.ReadBytes(size), 0, values, 0, size);
            return values;
        }

        void WriteContents(BinaryWriter to, object value, Type type)
        {
            if (type.IsPrimitive)
            {
                Array one = Array.CreateInstance(type, 1);
                one.SetValue(value, 0);
                WriteBlock(to, one);
            }
            else if (value is string text)
            {
                to.Write(text.Length);
                WriteBlock(to, text.ToCharArray());
            }
            else if (value is Array array)
            {
                for (int i = 0; i < array.Rank; i++)
                    to.Write(array.GetLength(i));
                if (type.GetElementType().IsPrimitive)
                    WriteBlock(to, array);
                else
                    foreach (object item in array)
                        Write(to, item, type.GetElementType());
            }
            else if (IsTable(type))
            {
                object comparer = type.GetProperty("Comparer").GetValue(value);
                object usual = typeof(EqualityComparer<>).MakeGenericType(type.GenericTypeArguments[0]).GetProperty("Default").GetValue(null);
                Write(to, comparer == usual ? null : comparer, null);
                List<object> items = ((IEnumerable)value).Cast<object>().ToList();
                Type itemType = Types.Item(type);
                to.Write(items.Count);
                items.ForEach(item => Write(to, item, itemType));
            }
            else
                foreach (FieldInfo field in Fields(type))
                    Write(to, field.GetValue(value), field.FieldType);
        }

        object Read(BinaryReader from, Type type)
        {
            switch ((Mark)from.ReadByte())
            {
                case Mark.Null: return null;
                case Mark.Seen: return restored[from.ReadInt32()];
                case Mark.Delegate: return delegates[from.ReadInt32()];
                case Mark.Named:
                    type = Type.GetType(from.ReadString(), name => name.Name == root.Assembly.GetName().Name ? root.Assembly : Assembly.Load(name), null, true);
                    break;
            }
            if (type.IsPrimitive)
                return ReadBlock(from, Array.CreateInstance(type, 1)).GetValue(0);
            if (type == typeof(string))
                return new string((char[])ReadBlock(from, new char[from.ReadInt32()]));
            if (type.IsArray)
                return ReadArray(from, type);
            if (IsTable(type))
                return ReadTable(from, type);
            object value = RuntimeHelpers.GetUninitializedObject(type);
            if (!type.IsValueType)
                restored.Add(value);
            foreach (FieldInfo field in Fields(type))
                field.SetValue(value, Read(from, field.FieldType));
            return value;
        }

        Array ReadArray(BinaryReader from, Type type)
        {
            int[] sizes = (int[])ReadBlock(from, new int[type.GetArrayRank()]), place = new int[sizes.Length];
            Array array = Array.CreateInstance(type.GetElementType(), sizes);
            restored.Add(array);
            if (type.GetElementType().IsPrimitive)
                return ReadBlock(from, array);
            for (int i = 0; i < array.Length; i++)
            {
                array.SetValue(Read(from, type.GetElementType()), place);
                for (int axis = sizes.Length - 1; axis >= 0 && ++place[axis] == sizes[axis]; axis--)
                    place[axis] = 0;
            }
            return array;
        }

        object ReadTable(BinaryReader from, Type type)
        {
            int number = restored.Count;
            restored.Add(null);
            object comparer = Read(from, null);
            object table = restored[number] = comparer == null ? Activator.CreateInstance(type) : Activator.CreateInstance(type, comparer);
            Type itemType = Types.Item(type);
            MethodInfo add = typeof(ICollection<>).MakeGenericType(itemType).GetMethod("Add");
            for (int count = from.ReadInt32(); count > 0; count--)
                add.Invoke(table, new[] { Read(from, itemType) });
            return table;
        }
    }
}
