package io.sluice.fault;

import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import io.sluice.internal.concurrent.StackHeadroom;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.constant.ClassDesc;
import java.util.Set;
import java.util.function.Consumer;

/** Loads its own copy of the engine and its tests, in which no class is initialized and no call site is linked. */
public final class IsolatedClassLoader extends ClassLoader {
    private static final ClassDesc INJECTOR = ClassDesc.of(FaultInjector.class.getName());

    /** The methods of {@code java.util} and its subpackages that allocate. */
    private static final Set<String> ALLOCATING_METHODS = Set.of(
            "add",
            "put",
            "copyOf",
            "stream",
            "execute",
            "schedule",
            "completedFuture",
            "failedFuture",
            "thenRun",
            "thenApply",
            "thenAccept",
            "whenComplete");

    private final boolean instrumentsAllocations;

    /** If {@code instrumentsAllocations}, the engine reports each allocation to {@link FaultInjector#ALLOCATIONS}. */
    public IsolatedClassLoader(boolean instrumentsAllocations) {
        super(IsolatedClassLoader.class.getClassLoader());
        this.instrumentsAllocations = instrumentsAllocations;
    }

    /** Passes {@code argument} to a new instance of this loader's copy of the public class {@code type}. */
    @SuppressWarnings("unchecked") // The copy implements the same interface.
    public void runCopy(Class<? extends Consumer<String>> type, String argument) throws ReflectiveOperationException {
        ((Consumer<String>) loadClass(type.getName()).getConstructor().newInstance()).accept(argument);
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        // A server's class loader, with its agents, can need more stack than the engine checks for on each call.
        StackHeadroom.checkForAdmission();
        if (!name.startsWith("io.sluice.")) {
            return super.loadClass(name, resolve);
        }
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        }
        try (InputStream input = getResourceAsStream(name.replace('.', '/') + ".class")) {
            byte[] bytes = input.readAllBytes();
            if (instrumentsAllocations && name.startsWith("io.sluice.internal.")) {
                bytes = instrumentAllocations(bytes);
            }
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private static byte[] instrumentAllocations(byte[] bytes) {
        CodeTransform transform = (code, element) -> {
            if (isAllocation(element)) {
                code.invokestatic(INJECTOR, "countAllocation", MTD_void);
            }
            code.with(element);
        };
        ClassFile classFile = ClassFile.of();
        return classFile.transformClass(
                classFile.parse(bytes),
                ClassTransform.transformingMethodBodies(
                        method -> !method.methodName().equalsString(CLASS_INIT_NAME), transform));
    }

    private static boolean isAllocation(CodeElement element) {
        return switch (element) {
            case NewObjectInstruction _, NewPrimitiveArrayInstruction _, NewReferenceArrayInstruction _ -> true;
            // A capturing lambda or a string concatenation.
            case InvokeDynamicInstruction invoke ->
                invoke.typeSymbol().parameterCount() > 0
                        && !invoke.typeSymbol().returnType().isPrimitive();
            // LongAdder allocates only under contention.
            case InvokeInstruction invoke ->
                invoke.name().equalsString("clone")
                        || (invoke.owner().asInternalName().matches("java/util/(?!concurrent/atomic/).*")
                                && ALLOCATING_METHODS.contains(invoke.name().stringValue()));
            default -> false;
        };
    }
}
