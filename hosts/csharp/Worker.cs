using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;

namespace Trotter
{
    /// <summary>A class with Add, Merge and Result, and its objects by number.</summary>
    sealed class Aggregate
    {
        public readonly Method Add, Result;
        readonly Method merge;
        readonly Type type;
        readonly Dictionary<long, object> states = new Dictionary<long, object>();
        Saving saving;

        public Aggregate(Type type)
        {
            this.type = type;
            Add = new Method(type.GetMethod("Add"));
            merge = new Method(type.GetMethod("Merge"));
            Result = new Method(type.GetMethod("Result"));
        }

        Saving Saving => saving = saving ?? new Saving(type);

        public void Answer(char kind, Reader request, Writer reply)
        {
            long[] numbers = request.ColumnOf<long>();
            var objects = (object[])Array.CreateInstance(type, numbers.Length);
            for (int i = 0; i < numbers.Length; i++)
            {
                if (!states.TryGetValue(numbers[i], out object state))
                    state = states[numbers[i]] = Activator.CreateInstance(type, true);
                if (kind == 'S' || kind == 'F')
                    states.Remove(numbers[i]);
                objects[i] = state;
            }
            if (kind == 'U')
                Add.Call(objects.Length, new Array[] { objects }.Concat(Add.ReadArguments(request, out _)).ToArray());
            else if (kind == 'F')
                reply.Column(Result.Call(objects.Length, new Array[] { objects }));
            else if (kind == 'S')
                reply.Column(Array.ConvertAll(objects, Saving.Save));
            else
            {
                Array others = Array.CreateInstance(type, objects.Length);
                Array.ConvertAll(request.ColumnOf<byte[]>(), Saving.Restore).CopyTo(others, 0);
                merge.Call(objects.Length, objects, others);
            }
        }
    }

    /// <summary>The class Script, as the engine compiled it into a folder.</summary>
    sealed class Unit
    {
        public readonly Dictionary<string, Method> Functions = new Dictionary<string, Method>();
        public readonly Dictionary<string, Aggregate> Aggregates = new Dictionary<string, Aggregate>();
        public readonly Type Script;
        readonly string[] lines;

        public Unit(string folder)
        {
            Script = Assembly.LoadFrom(Directory.GetFiles(folder, "*.dll")[0]).GetType("Script");
            lines = File.ReadAllLines(Path.Combine(folder, "Script.cs"));
        }

        /// <summary>Reflection knows no lines, so this looks for the declaration.</summary>
        int LineOf(string keyword, string name) => 1 + Array.FindIndex(lines, line =>
            line.Contains(keyword) && line.Split(" \t({:".ToCharArray()).Contains(name));

        public void Describe(Writer reply)
        {
            var methods = Script.GetMethods(BindingFlags.Public | BindingFlags.Static).Where(method =>
                !method.IsGenericMethod && !method.IsSpecialName && !method.GetParameters().Any(each => each.ParameterType.IsByRef));
            foreach (MethodInfo target in methods)
            {
                int line = LineOf("static ", target.Name);
                if (Functions.ContainsKey(target.Name))
                    throw new Refusal($"two public methods are called {target.Name}", "Rename one, or make it private.") { Line = line };
                Method method = Functions[target.Name] = new Method(target);
                Describe(reply, target.Name, 0, line, method, method);
            }
            foreach (Type type in Script.GetNestedTypes(BindingFlags.Public | BindingFlags.NonPublic))
            {
                string[] names = Array.ConvertAll(type.GetMethods(), method => method.Name);
                if (!type.IsClass || type.IsAbstract || type.IsGenericType || new[] { "Add", "Merge", "Result" }.Except(names).Any())
                    continue;
                Aggregate aggregate = Aggregates[type.Name] = new Aggregate(type);
                Describe(reply, type.Name, 1, LineOf("class ", type.Name), aggregate.Add, aggregate.Result);
            }
        }

        static void Describe(Writer reply, string name, int flags, int line, Method takes, Method gives)
        {
            reply.Text(name);
            reply.Write(flags | (takes.IsVariadic ? 2 : 0));
            reply.Write(line);
            reply.Text(gives.Result);
            takes.DescribeParameters(reply);
        }
    }

    /// <summary>Answers the engine's requests, one at a time, until its input ends.</summary>
    static class Worker
    {
        static readonly Dictionary<int, Unit> Units = new Dictionary<int, Unit>();

        static void Answer(Reader request, Writer reply)
        {
            char kind = (char)request.Number();
            int number = request.Number();
            string name = request.Text();
            if (kind == 'L')
            {
                request.Text();
                request.Text();
                Directory.SetCurrentDirectory(request.Text());
                (Units[number] = new Unit(request.Text())).Describe(reply);
            }
            else if (kind == 'C')
            {
                request.Number();
                Method method = Units[number].Functions[name];
                Array[] columns = method.ReadArguments(request, out int count).ToArray();
                Array results = method.Call(count, columns);
                reply.Column(results);
                // Mono counts a large array as old, and would keep its items through minor collections.
                foreach (Array column in columns.Concat(new[] { results }))
                    Array.Clear(column, 0, count);
            }
            else
                Units[number].Aggregates[name].Answer(kind, request, reply);
        }

        static void Explain(Exception error, Writer reply)
        {
            while (error.InnerException != null && (error is TargetInvocationException || error is TypeInitializationException))
                error = error.InnerException;
            var refusal = error as Refusal;
            StackFrame frame = new StackTrace(error, true).GetFrames()?.FirstOrDefault(
                each => Path.GetFileName(each.GetFileName()) == "Script.cs");
            reply.Write(1);
            reply.Write(refusal?.Line ?? frame?.GetFileLineNumber() ?? 0);
            reply.Write(Method.Row);
            reply.Text(refusal?.Message ?? $"{error.GetType().Name}: {error.Message.Replace('\n', ' ')}");
            reply.Text(refusal?.Hint ?? "");
            Method.Row = Method.NoRow;
        }

        static void Main()
        {
            CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
            var pipes = new Pipes();
            byte[] head = new byte[8], request = new byte[0];
            var reply = new Writer();
            var body = (MemoryStream)reply.BaseStream;
            while (pipes.Read(head, head.Length))
            {
                int size = BitConverter.ToInt32(head, 4);
                request = size > request.Length ? new byte[size] : request;
                if (!pipes.Read(request, size))
                    break;
                body.SetLength(0);
                reply.Write(head);
                try
                {
                    reply.Write(0);
                    Answer(new Reader(request), reply);
                }
                catch (Exception error)
                {
                    body.SetLength(head.Length);
                    Explain(error, reply);
                }
                body.Position = 4;
                reply.Write((int)body.Length - head.Length);
                if (!pipes.Write(body.GetBuffer(), (int)body.Length))
                    break;
            }
            Environment.Exit(0); // whatever threads the user's code has left
        }
    }
}
