// This program plays a script to exported C#. See export_replication_test.go.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

static partial class Program
{
    static BinaryReader input;
    static BinaryWriter output;
    static readonly List<object> kept = new List<object>(); // so that nothing is freed while a sender is weighed

    static double Next() { return input.ReadDouble(); }
    static void Put(double v) { output.Write(v); }

    // Mono counts what it has not yet swept, and sweeps at the next collection.
    static long Heap()
    {
        for (int i = 0; i < 3; i++) GC.Collect();
        return GC.GetTotalMemory(true);
    }

    static List<T> Several<T>(Func<T> make)
    {
        var all = new List<T>();
        for (double n = Next(); n > 0; n--) all.Add(make());
        return all;
    }

    static S State<S>() where S : new()
    {
        var state = new S();
        foreach (var f in typeof(S).GetFields())
        {
            if (f.FieldType == typeof(double[])) f.SetValue(state, new[] { Next(), Next(), Next(), Next() });
            else if (f.FieldType == typeof(string)) f.SetValue(state, new string('a', (int)Next()));
            else f.SetValue(state, Convert.ChangeType(Next(), f.FieldType));
        }
        return state;
    }

    // make returns a new sender's tick and ack, and its counters.
    static void Play<S>(Func<Tuple<Func<IList<S>, List<ArraySegment<byte>>>, Action<uint>, Func<long[]>>> make,
        Func<byte[], double, uint> receive, Func<double, double, List<S>> statesAt) where S : new()
    {
        var s = make();
        kept.Add(s);
        for (double op; (op = Next()) != 0;)
        {
            if (op == 1)
            {
                var packets = s.Item1(Several(State<S>));
                Put(packets.Count);
                foreach (var packet in packets)
                {
                    Put(packet.Count);
                    foreach (byte b in packet) Put(b);
                }
            }
            else if (op == 2) s.Item2((uint)Next());
            else if (op == 3)
            {
                double now = Next();
                try { Put(receive(Several(() => (byte)Next()).ToArray(), now)); }
                catch (Exception e) { Put(e.GetType().Name == "PacketException" ? -1 : -2); }
            }
            else if (op == 4)
            {
                var states = statesAt(Next(), Next());
                Put(states.Count);
                foreach (object v in states.SelectMany(state => typeof(S).GetFields().Select(f => f.GetValue(state))))
                {
                    foreach (double c in v as double[] ?? new[] { v is string ? ((string)v).Length : Convert.ToDouble(v) }) Put(c);
                }
            }
            else if (op == 5) Array.ForEach(s.Item3(), n => Put(n));
            else
            {
                int ticks = (int)Next(), lag = (int)Next(), seq = 0;
                var frames = Several(() => Several(State<S>));
                var clock = new System.Diagnostics.Stopwatch();
                kept.Add(frames);
                long empty = Heap(), allocated = 0;
                kept.Add(s = make());
                for (int round = 0; round < 2; round++)
                {
                    clock.Restart();
                    allocated = -GC.GetAllocatedBytesForCurrentThread();
                    for (int i = 0; i < ticks; i++)
                    {
                        for (int n = s.Item1(frames[i % frames.Count]).Count; n > 0; n--)
                        {
                            if (++seq > lag) s.Item2((uint)(seq - 1 - lag));
                        }
                    }
                    allocated += GC.GetAllocatedBytesForCurrentThread();
                    clock.Stop();
                }
                long held = Heap() - empty;
                Put(allocated);
                Put(held);
                Put(clock.Elapsed.TotalMilliseconds * 1e6 / ticks);
            }
        }
    }

    static void Main()
    {
        var script = new MemoryStream();
        Console.OpenStandardInput().CopyTo(script);
        script.Position = 0;
        input = new BinaryReader(script);
        output = new BinaryWriter(new BufferedStream(Console.OpenStandardOutput()));
        while (script.Position < script.Length) Layouts[(int)Next()]();
        output.Flush();
    }
}
