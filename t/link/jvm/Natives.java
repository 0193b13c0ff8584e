import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** The native methods whose answers matter: properties, clocks, and the waits of a looper. */
final class Natives {
    private static final int SHELL_UID = 2000;

    private Natives() {}

    static void answer(String method, Function<Object[], Object> answer) {
        JvmLoader.ANSWERS.put(method, answer);
    }

    /** Call before any class of Android's is used. */
    static void install(int api) {
        answerProperties(Map.of("ro.build.version.sdk", "" + api, "ro.build.version.sdk_full",
                api + ".0", "ro.build.version.all_codenames", "REL", "ro.product.cpu.abilist",
                "x86_64", "ro.product.cpu.abilist64", "x86_64"));
        answer("VMRuntime.is64Bit", args -> true);
        answer("VMRuntime.newUnpaddedArray",
                args -> java.lang.reflect.Array.newInstance((Class<?>) args[0], (int) args[1]));
        answer("SystemClock.uptimeMillis", args -> System.nanoTime() / 1_000_000);
        answer("Os.getuid", args -> SHELL_UID);
        answer("Binder.getCallingUid", args -> SHELL_UID);
        for (String made : List.of("Region.nativeConstructor", "RegionIterator.nativeConstructor",
                     "AssetManager.nativeCreate")) {
            answer(made, args -> 1L);
        }
        answerQueues();
    }

    private static void answerProperties(Map<String, String> properties) {
        answer("SystemProperties.native_get",
                args -> properties.getOrDefault(args[0], args.length > 1 ? (String) args[1] : ""));
        answer("SystemProperties.native_get_int",
                args -> Integer.valueOf(properties.getOrDefault(args[0], "" + args[1])));
        answer("SystemProperties.native_get_long", args -> args[1]);
        answer("SystemProperties.native_get_boolean", args -> args[1]);
    }

    private static void answerQueues() {
        Map<Object, Semaphore> queues = new ConcurrentHashMap<>();
        AtomicLong last = new AtomicLong();
        answer("MessageQueue.nativeInit", args -> {
            long queue = last.incrementAndGet();
            queues.put(queue, new Semaphore(0));
            return queue;
        });
        answer("MessageQueue.nativeWake", args -> {
            queues.get(args[0]).release();
            return null;
        });
        answer("MessageQueue.nativePollOnce", args -> {
            long ms = (int) args[1] < 0 ? Long.MAX_VALUE : (int) args[1];
            try {
                return queues.get(args[0]).tryAcquire(ms, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
    }
}
