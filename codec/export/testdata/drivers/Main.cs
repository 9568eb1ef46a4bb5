// This program answers requests to exported C#, one a line. See exchange_test.go.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

static class Program
{
    static Queue<string> tokens;
    static int decodes;
    static readonly Dictionary<string, object> histories = new Dictionary<string, object>();

    static IEnumerable<int> Unhex(string text, int digits)
    {
        return Enumerable.Range(0, text.Length / digits).Select(i => Convert.ToInt32(text.Substring(i * digits, digits), 16));
    }

    static object Parse(Type type)
    {
        string token = tokens.Dequeue(), rest = token.Substring(1);
        switch (token[0])
        {
            case '{':
                var record = Activator.CreateInstance(type);
                for (string name; (name = tokens.Dequeue()) != "}";) type.GetField(name).SetValue(record, Parse(type.GetField(name).FieldType));
                return record;
            case '[':
                var list = type.IsArray ? new List<double>() : (IList)Activator.CreateInstance(type);
                while (tokens.Peek() != "]") list.Add(Parse(list.GetType().GetGenericArguments()[0]));
                tokens.Dequeue();
                return type.IsArray ? ((List<double>)list).ToArray() : list;
            case 'n': return BitConverter.Int64BitsToDouble(Convert.ToInt64(rest, 16));
            case 's': return new string(Unhex(rest, 4).Select(c => (char)c).ToArray());
            case 'x': return Unhex(rest, 2).Select(b => (byte)b).ToArray();
        }
        return Convert.ChangeType(rest, Nullable.GetUnderlyingType(type) ?? type);
    }

    static string Show(object v)
    {
        if (v is byte[]) return "x" + string.Concat(((byte[])v).Select(b => b.ToString("x2")));
        if (v is string) return "s" + string.Concat(((string)v).Select(c => ((int)c).ToString("x4")));
        if (v is IList) return "[ " + string.Concat(((IList)v).Cast<object>().Select(item => Show(item) + " ")) + "]";
        if (v is bool) return (bool)v ? "btrue" : "bfalse";
        if (v is double) return double.IsNaN((double)v) ? "n7ff8000000000000" : "n" + BitConverter.DoubleToInt64Bits((double)v).ToString("x16");
        if (v.GetType().IsPrimitive) return "i" + v;
        var present = v.GetType().GetFields().Where(f => f.GetValue(v) != null && !(f.Name == "Unresolved" && f.GetValue(v).Equals(0)));
        return "{ " + string.Concat(present.Select(f => f.Name + " " + Show(f.GetValue(v)) + " ")) + "}";
    }

    static string Answer(string layout, string verb)
    {
        Type codec = Type.GetType(layout + ".Codec"), entity = Type.GetType(layout + ".Entity"), history = Type.GetType(layout + ".History");
        if (verb == "changes")
        {
            var arguments = new[] { Parse(entity), Parse(typeof(List<>).MakeGenericType(entity)), false };
            return Show(codec.GetMethod("Changes").Invoke(null, arguments)) + " " + Show(arguments[2]);
        }
        if (verb == "apply")
        {
            var held = Parse(entity);
            codec.GetMethod("Apply").Invoke(null, new[] { held, Parse(entity) });
            return Show(held);
        }
        var values = new List<object> { Parse(Type.GetType(layout + ".Packet")) };
        if (history != null)
        {
            if (!histories.ContainsKey(layout + verb)) histories[layout + verb] = Activator.CreateInstance(history);
            values.Add(histories[layout + verb]);
        }
        try
        {
            if (verb == "decode" && ++decodes % 4 != 0)
            {
                // Into the same packet again, so that anything stale would show.
                if (!histories.ContainsKey(layout)) histories[layout] = Activator.CreateInstance(Type.GetType(layout + ".Packet"));
                values[0] = new ArraySegment<byte>((byte[])values[0]);
                values.Insert(1, histories[layout]);
                codec.GetMethod("DecodeInto").Invoke(null, values.ToArray());
                return Show(histories[layout]);
            }
            var method = codec.GetMethod(verb == "encode" ? "Encode" : "Decode", values.Select(v => v.GetType()).ToArray());
            return Show(method.Invoke(null, values.ToArray()));
        }
        catch (TargetInvocationException e)
        {
            return e.InnerException.GetType().Name == "PacketException" ? "error" : e.InnerException.GetType().Name;
        }
    }

    static void Main()
    {
        for (string line; (line = Console.ReadLine()) != null;)
        {
            tokens = new Queue<string>(line.Split(' '));
            Console.WriteLine(Answer(tokens.Dequeue(), tokens.Dequeue()));
        }
    }
}
