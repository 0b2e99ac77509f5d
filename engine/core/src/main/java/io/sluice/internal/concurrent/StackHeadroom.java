package io.sluice.internal.concurrent;

import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;

/**
 * Raises a {@link StackOverflowError} before an operation changes any state, instead of in the middle of it. A
 * {@code finally} block cannot do that job, because the methods that it calls overflow too.
 *
 * <h2>Mechanism</h2>
 *
 * Each check calls a generated method with thousands of unused local variables. The interpreter allocates that frame.
 * Compiled code does not, but HotSpot makes it write to each page that the interpreter frames would occupy after a
 * deoptimization. The method contains a call in a branch that is never taken, so that it has a deoptimization point.
 *
 * <h2>Constraints</h2>
 *
 * <ul>
 *   <li>A compiled check costs one store for each page. The stores share one cache set, so a check on every call must
 *       stay below 32 kB, which exceeds an 8-way cache and takes 35 ns.
 *   <li>An inlined check runs on entry to the method that it is inlined into. A method that may run guarded work can
 *       therefore overflow before its first statement, so the {@code try} that finishes a permit belongs in the method
 *       that acquired it.
 *   <li>Compiled code checks whole pages only, so a check has no effect there if the page size exceeds its size.
 * </ul>
 */
public final class StackHeadroom {
    private static final int COMPLETION_BYTES = 8 * 1024;

    /** Exceeds {@link #COMPLETION_BYTES} by a page for rounding, and a page for the frames between the two checks. */
    private static final int ADMISSION_BYTES = 16 * 1024;

    private static final int SLOW_PATH_BYTES = 32 * 1024;

    private static final Runnable COMPLETION_PROBE = createProbe(COMPLETION_BYTES);
    private static final Runnable ADMISSION_PROBE = createProbe(ADMISSION_BYTES);
    private static final Runnable SLOW_PATH_PROBE = createProbe(SLOW_PATH_BYTES);

    private StackHeadroom() {}

    /** Checks that the stack suffices to admit a call, and to finish its permit from the caller's frame. */
    public static void checkForAdmission() {
        ADMISSION_PROBE.run();
    }

    /** Checks that the stack suffices to finish a permit, and to admit the waiters that it blocks. */
    public static void checkForCompletion() {
        COMPLETION_PROBE.run();
    }

    /** Checks that the stack suffices for code that runs rarely, and so may have to load classes and link lambdas. */
    public static void checkForSlowPath() {
        SLOW_PATH_PROBE.run();
    }

    /** Returns an object whose {@code run} is {@code if (enabled) Thread.yield();}, with {@code frameBytes} of local variables. */
    private static Runnable createProbe(int frameBytes) {
        ClassDesc probeClass = ClassDesc.of(StackHeadroom.class.getPackageName(), "StackProbe");
        byte[] classFile = ClassFile.of().build(probeClass, type -> {
            type.withInterfaceSymbols(ClassDesc.of(Runnable.class.getName()));
            type.withField("enabled", CD_boolean, ACC_PRIVATE);
            type.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC, code -> {
                code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_();
            });
            type.withMethodBody("run", MTD_void, ACC_PUBLIC, code -> {
                code.aload(0).getfield(probeClass, "enabled", CD_boolean).ifThen(branch -> {
                    branch.iconst_0().istore(frameBytes / Long.BYTES);
                    branch.invokestatic(ClassDesc.of(Thread.class.getName()), "yield", MTD_void);
                });
                code.return_();
            });
        });
        try {
            Class<?> probe =
                    MethodHandles.lookup().defineHiddenClass(classFile, true).lookupClass();
            return (Runnable) probe.getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
