import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * JvmLoader API PATH...: runs HelperTest with Android's own classes on a plain JVM. Their native
 * methods, and the few that only lead to native ones, return zero unless a test answers them.
 */
public final class JvmLoader extends URLClassLoader {
    /** By "CLASS.METHOD", without the package. */
    public static final Map<String, Function<Object[], Object>> ANSWERS = new ConcurrentHashMap<>();

    private static final Set<String> REPLACED =
            Set.of("ServiceManager.getService", "NativeAllocationRegistry.registerNativeAllocation",
                    "Os.getuid", "Os.getpid", "Os.gettid", "ResourcesImpl.adjustLanguageTag");
    private static final Map<String, Object> ZEROS = Map.of("Z", false, "C", '\0');

    private JvmLoader(URL[] paths) {
        super(paths, ClassLoader.getPlatformClassLoader());
    }

    public static void main(String[] args) throws Exception {
        URL[] paths = new URL[args.length - 1];
        for (int i = 0; i < paths.length; i++) {
            paths[i] = Path.of(args[i + 1]).toUri().toURL();
        }
        new JvmLoader(paths)
                .loadClass("HelperTest")
                .getMethod("run", int.class)
                .invoke(null, Integer.parseInt(args[0]));
    }

    /** The body of every replaced method. */
    public static Object call(String name, String returns, Object[] args) {
        Object answer = ANSWERS.containsKey(name) ? ANSWERS.get(name).apply(args) : null;
        return answer != null || returns.length() > 1 ? answer : ZEROS.getOrDefault(returns, 0);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.equals(JvmLoader.class.getName())) {
            return JvmLoader.class;
        }
        URL file = findResource(name.replace('.', '/') + ".class");
        if (file == null) {
            throw new ClassNotFoundException(name);
        }
        try (InputStream in = file.openStream()) {
            ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            new ClassReader(in).accept(new Rewriter(out), 0);
            byte[] bytes = out.toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private static final class Rewriter extends ClassVisitor {
        private String className;

        Rewriter(ClassVisitor out) {
            super(Opcodes.ASM9, out);
        }

        /** API 36 is compiled for a later Java than Debian 12 has. */
        @Override
        public void visit(int version, int access, String name, String signature, String parent,
                String[] interfaces) {
            className = name.substring(name.lastIndexOf('/') + 1);
            super.visit(
                    Math.min(version, Opcodes.V17), access, name, signature, parent, interfaces);
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            String key = className + "." + name;
            MethodVisitor out = super.visitMethod(
                    access & ~Opcodes.ACC_NATIVE, name, descriptor, signature, thrown);
            if ((access & Opcodes.ACC_NATIVE) == 0 && !REPLACED.contains(key)) {
                return out;
            }
            Type returns = Type.getReturnType(descriptor);
            GeneratorAdapter body = new GeneratorAdapter(out, access, name, descriptor);
            body.visitCode();
            body.push(key);
            body.push(returns.getDescriptor());
            body.loadArgArray();
            body.invokeStatic(Type.getType(JvmLoader.class),
                    Method.getMethod("Object call(String, String, Object[])"));
            body.unbox(returns);
            body.returnValue();
            body.visitMaxs(0, 0);
            return null;
        }
    }
}
