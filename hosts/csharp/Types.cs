using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Reflection;

namespace Trotter
{
    /// <summary>A tuple that was given where any value would do.</summary>
    sealed class Row : List<object>
    {
        public Row(IEnumerable<object> fields) : base(fields) { }
    }

    /// <summary>A failure that the host has put into words.</summary>
    sealed class Refusal : Exception
    {
        public readonly string Hint;
        public int Line;

        public Refusal(string message, string hint) : base(message) { Hint = hint; }
    }

    /// <summary>Which of Pig's types stands for each of C#'s.</summary>
    static class Types
    {
        public const BindingFlags AllFields =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

        static readonly Dictionary<Type, string> Simple = new Dictionary<Type, string> {
            { typeof(bool), "boolean" }, { typeof(int), "int" }, { typeof(long), "long" },
            { typeof(short), "int" }, { typeof(ushort), "int" }, { typeof(byte), "int" },
            { typeof(sbyte), "int" }, { typeof(uint), "long" }, { typeof(ulong), "biginteger" },
            { typeof(float), "float" }, { typeof(double), "double" },
            { typeof(BigInteger), "biginteger" }, { typeof(decimal), "bigdecimal" },
            { typeof(string), "chararray" }, { typeof(char), "chararray" },
            { typeof(byte[]), "bytearray" },
            { typeof(DateTime), "datetime" }, { typeof(DateTimeOffset), "datetime" },
        };
        static readonly Dictionary<Type, FieldInfo[]> Tuples = new Dictionary<Type, FieldInfo[]>();

        public static Type Plain(Type type) => Nullable.GetUnderlyingType(type) ?? type;

        /// <summary>The T of IEnumerable&lt;T&gt;, or null.</summary>
        public static Type Item(Type type) =>
            type.GetInterfaces().Concat(new[] { type })
                .FirstOrDefault(each => IsA(each, typeof(IEnumerable<>)))?.GetGenericArguments()[0];

        public static bool IsA(Type type, Type generic) =>
            type.IsGenericType && type.GetGenericTypeDefinition() == generic;

        /// <summary>For a dictionary, the types of its keys and values; otherwise null.</summary>
        public static Type[] Entry(Type type)
        {
            Type item = Item(type);
            return item != null && IsA(item, typeof(KeyValuePair<,>)) && type.Name.Contains("Dictionary")
                ? item.GetGenericArguments() : null;
        }

        /// <summary>A property's field is called &lt;Name&gt;k__BackingField.</summary>
        static string Name(FieldInfo field) => field.Name.TrimStart('<').Split('>')[0];

        /// <summary>The public fields and automatic properties of a tuple; null for other types.</summary>
        public static FieldInfo[] Fields(Type type)
        {
            if (Tuples.TryGetValue(type, out FieldInfo[] fields))
                return fields;
            bool isLibrary = type.Namespace != null;
            if (!type.IsEnum && Item(type) == null && (!isLibrary || IsLibraryTuple(type)))
                fields = InheritedFields(type)
                    .Where(field => isLibrary || field.IsPublic || type.GetProperty(Name(field)) != null)
                    .ToArray();
            return Tuples[type] = fields?.Length > 0 ? fields : null;
        }

        static bool IsLibraryTuple(Type type) =>
            type.Name.StartsWith("ValueTuple`") || type.Name.StartsWith("Tuple`") || IsA(type, typeof(KeyValuePair<,>));

        public static IEnumerable<FieldInfo> InheritedFields(Type type) =>
            type == null ? new FieldInfo[0] : InheritedFields(type.BaseType).Concat(
                type.GetFields(AllFields | BindingFlags.DeclaredOnly).OrderBy(field => field.MetadataToken));

        /// <summary>The names that a declaration gives to the fields of its value tuples, in order.</summary>
        public static Queue<string> TupleNames(ParameterInfo declared) => new Queue<string>(
            declared.CustomAttributes.Where(each => each.AttributeType.Name == "TupleElementNamesAttribute")
                .SelectMany(each => (IEnumerable<CustomAttributeTypedArgument>)each.ConstructorArguments[0].Value)
                .Select(name => (string)name.Value));

        /// <summary>As Pig writes it; empty for any.</summary>
        public static string Schema(Type type, Queue<string> names, params Type[] outer)
        {
            type = Plain(type);
            if (Simple.TryGetValue(type, out string simple) || type.IsEnum)
                return simple ?? "chararray";
            if (outer.Contains(type))
                return "";
            bool isValueTuple = type.Name.StartsWith("ValueTuple`");
#if !NET
            // Mono's compiler also lists a null for each argument of other generic types.
            for (int i = 0; !isValueTuple && i < type.GenericTypeArguments.Length && names.Count > 0; i++)
                names.Dequeue();
#endif
            Func<Type, string> inner = part =>
            {
                string text = Schema(part, names, outer.Concat(new[] { type }).ToArray());
                return text == "" ? "bytearray" : text;
            };
            if (Entry(type) is Type[] entry)
                return $"map[{inner(entry[1])}]";
            if (Item(type) is Type item)
                return Fields(Plain(item)) != null && !outer.Contains(item) ? $"{{{inner(item)}}}" : $"{{({inner(item)})}}";
            if (!(Fields(type) is FieldInfo[] fields))
                return "";
            bool takesNames = isValueTuple && names.Count >= fields.Length;
            string[] own = fields
                .Select(field => takesNames ? names.Dequeue() : type.Namespace == null ? Name(field) : null).ToArray();
            return "(" + string.Join(",", fields.Select(
                (field, i) => (own[i] == null ? "" : own[i] + ":") + inner(field.FieldType))) + ")";
        }
    }
}
