using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;

namespace Trotter
{
    /// <summary>One of the user's methods, called for each row of its columns.</summary>
    sealed class Method
    {
        public const int NoRow = -1;
        /// <summary>The row that is being computed.</summary>
        public static int Row = NoRow;

        readonly MethodInfo target;
        readonly ParameterInfo[] parameters;
        readonly Type repeated; // the T of a last `params T[]`, or null
        readonly Type stored;   // the type of the array of results
        Action<Array[], Array, int> callRows;
        Array results;

        public Method(MethodInfo target)
        {
            this.target = target;
            parameters = target.GetParameters();
            ParameterInfo last = parameters.LastOrDefault();
            repeated = last?.IsDefined(typeof(ParamArrayAttribute)) == true ? last.ParameterType.GetElementType() : null;
            stored = Writer.TakesAsItIs(target.ReturnType) ? target.ReturnType : typeof(object);
        }

        public bool IsVariadic => repeated != null;
        public string Result => Types.Schema(target.ReturnType, Types.TupleNames(target.ReturnParameter));
        int FixedCount => parameters.Length - (IsVariadic ? 1 : 0);
        int RequiredCount => parameters.Take(FixedCount).Count(parameter => !parameter.IsOptional);

        Type TypeAt(int index) => index < FixedCount ? parameters[index].ParameterType : repeated;

        public void DescribeParameters(Writer reply)
        {
            reply.Write(RequiredCount);
            reply.Write(parameters.Length);
            foreach (ParameterInfo parameter in parameters)
            {
                Type type = TypeAt(parameter.Position);
                bool takesNulls = type != Types.Plain(type) || (parameter.IsOptional && !type.IsValueType && parameter.DefaultValue == null);
#if NET
                takesNulls |= new NullabilityInfoContext().Create(parameter).WriteState == NullabilityState.Nullable;
#endif
                reply.Text(Types.Schema(type, Types.TupleNames(parameter)));
                reply.Write(takesNulls ? 1 : 0);
            }
        }

        static Array Filled(Type type, int count, Func<int, object> value)
        {
            Array column = Array.CreateInstance(type, count);
            for (int i = 0; i < count; i++)
                column.SetValue(value(i), i);
            return column;
        }

        /// <summary>A column for each parameter.</summary>
        public List<Array> ReadArguments(Reader request, out int count)
        {
            int given = request.Arguments(out count);
            if (given < RequiredCount || (given > FixedCount && !IsVariadic))
                throw new Refusal($"it cannot take {given} arguments", "");
            List<Array> all = Enumerable.Range(0, given).Select(i => request.Field(TypeAt(i))).ToList();
            List<Array> columns = all.Take(FixedCount).ToList(), rest = all.Skip(FixedCount).ToList();
            foreach (ParameterInfo missing in parameters.Take(FixedCount).Skip(given))
                columns.Add(Filled(missing.ParameterType, count, _ => missing.DefaultValue));
            if (IsVariadic)
                columns.Add(Filled(repeated.MakeArrayType(), count, row => Filled(repeated, rest.Count, i => rest[i].GetValue(row))));
            return columns;
        }

        /// <summary>Unless the method is static, the first column holds its objects. The next call reuses the result.</summary>
        public Array Call(int count, params Array[] columns)
        {
            callRows = callRows ?? Emit();
            results = results?.Length == count ? results : Array.CreateInstance(stored, count);
            callRows(columns, results, count);
            Row = NoRow;
            return results;
        }

        /// <summary>For each row, results[row] = target(columns[0][row], ...), without reflection's boxes.</summary>
        Action<Array[], Array, int> Emit()
        {
            var method = new DynamicMethod("CallRows", null, new[] { typeof(Array[]), typeof(Array), typeof(int) }, typeof(Method), true);
            ILGenerator code = method.GetILGenerator();
            List<Type> types = parameters.Select(parameter => parameter.ParameterType).ToList();
            if (!target.IsStatic)
                types.Insert(0, target.DeclaringType);
            var columns = new List<LocalBuilder>();
            foreach (Type type in types)
            {
                code.Emit(OpCodes.Ldarg_0);
                code.Emit(OpCodes.Ldc_I4, columns.Count);
                code.Emit(OpCodes.Ldelem_Ref);
                columns.Add(KeepArray(code, type));
            }
            code.Emit(OpCodes.Ldarg_1);
            LocalBuilder output = KeepArray(code, stored), row = code.DeclareLocal(typeof(int));
            Label body = code.DefineLabel(), test = code.DefineLabel();
            code.Emit(OpCodes.Br, test);

            code.MarkLabel(body);
            code.Emit(OpCodes.Ldloc, row);
            code.Emit(OpCodes.Stsfld, typeof(Method).GetField(nameof(Row)));
            code.Emit(OpCodes.Ldloc, output);
            code.Emit(OpCodes.Ldloc, row);
            for (int i = 0; i < types.Count; i++)
            {
                code.Emit(OpCodes.Ldloc, columns[i]);
                code.Emit(OpCodes.Ldloc, row);
                code.Emit(OpCodes.Ldelem, types[i]);
            }
            EmitCall(code);
            code.Emit(OpCodes.Stelem, stored);
            code.Emit(OpCodes.Ldloc, row);
            code.Emit(OpCodes.Ldc_I4_1);
            code.Emit(OpCodes.Add);
            code.Emit(OpCodes.Stloc, row);

            code.MarkLabel(test);
            code.Emit(OpCodes.Ldloc, row);
            code.Emit(OpCodes.Ldarg_2);
            code.Emit(OpCodes.Blt, body);
            code.Emit(OpCodes.Ret);
            return (Action<Array[], Array, int>)method.CreateDelegate(typeof(Action<Array[], Array, int>));
        }

        /// <summary>Moves the array on the stack to a variable of its own type.</summary>
        static LocalBuilder KeepArray(ILGenerator code, Type item)
        {
            LocalBuilder array = code.DeclareLocal(item.MakeArrayType());
            code.Emit(OpCodes.Castclass, array.LocalType);
            code.Emit(OpCodes.Stloc, array);
            return array;
        }

        /// <summary>Replaces the arguments on the stack with the result to store.</summary>
        void EmitCall(ILGenerator code)
        {
            // Through a pointer, since an inlined method would leave no line in an exception.
            code.Emit(OpCodes.Ldc_I8, target.MethodHandle.GetFunctionPointer().ToInt64());
            code.Emit(OpCodes.Conv_I);
            code.EmitCalli(OpCodes.Calli, target.CallingConvention, target.ReturnType, Array.ConvertAll(parameters, each => each.ParameterType), null);
            if (target.ReturnType == typeof(void))
                code.Emit(OpCodes.Ldnull);
            else if (stored == typeof(object))
            {
                code.Emit(OpCodes.Box, target.ReturnType);
                code.Emit(OpCodes.Ldc_I4_0);
                code.Emit(OpCodes.Call, typeof(Nested).GetMethod(nameof(Nested.Snapshot)));
            }
        }
    }
}
