package io.sluice.internal.limit.adaptive;

/**
 * The parameters of {@code concurrency=auto}, {@code max-cpu}, {@code max-load} and {@code max-latency}, grouped by
 * the class whose Javadoc has the formulas. They are empirical. Evaluate a change with the {@code Overload} benchmark,
 * on seeds that it was not tuned on.
 */
public final class Tuning {
    private static final long MILLISECOND = 1_000_000;
    private static final long SECOND = 1000 * MILLISECOND;

    private Tuning() {}

    /** Parameters of the leases of {@code DynamicConcurrencyLimit}. */
    static final class Leases {
        /** The calls that are measured between two periods of leases. It is one full-size window. */
        static final int MEASURED_CALLS = 100;

        /** Bounds the calls that a hang or a spike can add unobserved. Above it, every call is measured. */
        static final int MAX_IN_FLIGHT = 256;

        /** Bounds the extrapolation over a period of leases in which the traffic stopped. */
        static final int MAX_TIME_TO_CALLS_RATIO = 2;

        private Leases() {}
    }

    /** Parameters of {@code TrafficSampler} and {@code TrafficAverages}. */
    static final class Sampling {
        static final long MIN_INTERVAL_NANOS = 10 * MILLISECOND;
        static final int MIN_INTERVAL_EVENTS = 8;

        /** Idle time counts only up to this, so that an idle night does not dominate the next morning's averages. */
        static final long MAX_IDLE_NANOS = 10 * SECOND;

        /** Bounds the extrapolation from a nearly idle interval to full utilization. */
        static final double MIN_UTILIZATION = 0.01;

        static final int MIN_HORIZON_CALLS = 150;
        static final double HORIZON_CALLS_PER_WORKER = 2;

        private Sampling() {}
    }

    /** Parameters of {@code LongRunningCallTracker}. */
    static final class LongRunning {
        static final long MIN_PERIOD_NANOS = 30 * SECOND;
        static final int PERIOD_TO_LATENCY_RATIO = 10;
        static final int LATENCY_HORIZON_CALLS = 100;

        private LongRunning() {}
    }

    /** Parameters of {@code PriorityPartitioner}. */
    static final class Priorities {
        static final double MIN_HORIZON_CALLS = 1000;
        static final double HORIZON_CALLS_PER_WORKER = 3;

        /** When shedding starts, the demand history is scaled down to this many calls. */
        static final int INITIAL_HISTORY_CALLS = 20;

        /** A priority whose decayed arrival count is at most this is considered absent. */
        static final double MIN_DEMAND_CALLS = 0.1;

        /** A priority fits if the demand at and above it is below this share of the maximum throughput. */
        static final double MAX_LOAD = 0.85;

        static final double MAX_CRITICAL_LOAD = 1.2;

        /** Below this load, critical calls may also queue behind the backlog that existed when shedding started. */
        static final double MAX_CRITICAL_LOAD_FOR_BACKLOG = 0.6;

        static final long BACKLOG_ALLOWANCE_PERCENT = 125;
        static final long LOWER_PRIORITY_LIMIT_PERCENT = 80;
        static final long EXTRA_SLOTS_PER_WORKER = 2;

        /** Absorbs the random bursts of critical traffic that nearly saturates the resource. */
        static final int EXTRA_BURST_SLOTS = 64;

        /** Higher priorities have {@code max-concurrency / RESERVE_DIVISOR} slots reserved, up to the maximum. */
        static final int RESERVE_DIVISOR = 4;

        static final int MAX_RESERVED_SLOTS = 8;

        private Priorities() {}
    }

    /** Parameters of {@code SampleWindow} and {@code SampleWindowQueue}. */
    static final class Windows {
        /** Small, so that there is a baseline early if the resource is overloaded from the start. */
        static final int FIRST_SIZE = 8;

        static final int SIZE_GROWTH_FACTOR = 2;
        static final int TARGET_SIZE = 100;
        static final int MIN_CALLS_PER_SLOT = 3;
        static final long MIN_DURATION_NANOS = 100 * MILLISECOND;
        static final int MAX_SEALED_COUNT = 8;

        /** The bounds on the share of a window's calls that may still be in flight when it is evaluated. */
        static final double MIN_PENDING_SHARE = 0.015;

        static final double MAX_PENDING_SHARE = 0.25;
        static final double PENDING_SHARE_GROWTH = 0.25;

        /** A probe's window blocks the next probe, so it is evaluated after this many times its own duration. */
        static final int PROBE_TIMEOUT_DURATIONS = 4;

        /** In a window's mean latency, a call still in flight counts as this multiple of its age. */
        static final int PENDING_LATENCY_TO_AGE_RATIO = 2;

        /** Independent callers give a concurrency variance near its mean; below mean / 20, it is held constant. */
        static final int CONSTANT_CONCURRENCY_VARIANCE_DIVISOR = 20;

        private Windows() {}
    }

    /** Parameters of {@code LatencyCurve}. Errors and variances are those of the log latency. */
    static final class Curve {
        /** The error that no sample size removes, because the models are approximations. */
        static final double MODEL_ERROR = 0.03;

        /** A call still in flight is imputed this multiple of its age as its latency, with the given error. */
        static final double PENDING_LATENCY_TO_AGE_RATIO = 1.4;

        static final double IMPUTATION_ERROR = 0.5;

        /** Pseudo-observations of variance 1, so that a few calls never give a small variance. */
        static final int PRIOR_OBSERVATIONS = 2;

        /** Inflates the variance of a mean of few calls, which is far from normally distributed. */
        static final double SMALL_SAMPLE_CALLS = 4;

        /** Latencies are correlated if their variance is below the service time's variance divided by this. */
        static final int CORRELATION_VARIANCE_RATIO = 2;

        static final int PROBE_CORRELATION_DIVISOR = 8;

        private Curve() {}
    }

    /** Parameters of {@code QueueingModels}. */
    static final class Models {
        /** The arguments of each {@code QueueingModels.Model}: fast weight, slow weight and sharing. */
        static final double[][] PARAMETERS = {
            // Processor sharing.
            {1, 1, 1},
            {1, 1, 0.75},
            {1, 1, 0.5},
            // FIFO, with service times from constant through exponential to heavy-tailed.
            {1, 1, 0},
            {2.5, 0.8, 0},
            {6, 0.55, 0},
            {12, 0.7, 0},
            // FIFO, with a few slow calls among fast ones.
            {3, 2.2, 0},
            {12, 5, 0}
        };

        static final double MIN_LOG_POSTERIOR = -6;
        static final double MAX_EVIDENCE = 2;
        static final int MIN_CALLS_FOR_VARIANCE = 50;
        static final double VARIANCE_DECAY = 0.99;

        private Models() {}
    }

    /** Parameters of {@code CapacityEstimator}. */
    static final class Capacity {
        /** Between one and two times {@link #MAX_EVIDENCE}: two windows can overturn an estimate, and one cannot. */
        static final double MIN_LOG_POSTERIOR = -13;

        static final double MAX_EVIDENCE = 8;

        /** For a window whose concurrency stayed above a confident estimate. */
        static final double MAX_DISTANT_EVIDENCE = MAX_EVIDENCE / 3;

        static final double CONTRADICTION_EVIDENCE = 4;
        static final double LOWER_QUANTILE = 0.1;
        static final double MEDIAN = 0.5;
        static final double UPPER_QUANTILE = 0.9;

        /** The estimate is confident while {@code upper quantile / lower quantile} is below this. */
        static final double CONFIDENT_UNCERTAINTY = 1.5;

        /** One window moves the estimate at most to these percentages of its lowest and highest concurrency. */
        static final int MIN_STEP_PERCENT = 75;

        static final int MAX_STEP_PERCENT = 150;

        /** The standard deviation of the log of a detector's guess, which is a factor of about 1.5. */
        static final double PRIOR_LOG_DEVIATION = 0.4;

        static final int MAX_ESTIMATE_TO_GUESS_RATIO = 2;
        static final double WIDENED_LOG_POSTERIOR = -1.5;
        static final int WIDENED_SLOPE = 2;

        /** A window from before shedding is used only if it favors a capacity up to this multiple of the estimate. */
        static final int CONFIRMATION_RANGE_FACTOR = 4;

        static final int CONFIRMATION_EVIDENCE = 4;

        private Capacity() {}
    }

    /** Parameters of {@code LoadSpikeDetector}. */
    static final class Spike {
        /** The backlog grows while less than this share of the arrivals completes. */
        static final double MIN_COMPLETION_RATIO = 0.8;

        static final int LATENCY_HORIZON_CALLS = 8;
        static final double ARRIVAL_RATE_DECAY = 0.8;

        /** The baseline is frozen above this backlog. */
        static final int MAX_BASELINE_BACKLOG = 10;

        /** A window's weight in the baseline: the minimum for the latency, and the maximum for the rate. */
        static final double BASELINE_WEIGHT = 0.25;

        static final double BASELINE_RATE_HORIZON_NANOS = 10 * SECOND;
        static final long MIN_BASELINE_NANOS = 30 * SECOND;
        static final int MIN_BASELINE_RATE_CALLS = 100;
        static final int RELIABLE_BASELINE_CALLS = 200;
        static final double RATE_CHANGE_FACTOR = 1.4;

        /** The thresholds after a rise of the arrival rate. */
        static final double MIN_EXCESS = 2.5;

        static final int MIN_BACKLOG = 30;
        static final long MIN_DURATION_NANOS = 250 * MILLISECOND;

        /** The thresholds at any arrival rate. */
        static final int SEVERE_EXCESS = 15;

        static final int SEVERE_BACKLOG = 150;
        static final long SEVERE_DURATION_NANOS = SECOND;

        /** A baseline of few calls needs this slowdown, and one of the three conditions that follow. */
        static final double SMALL_BASELINE_SLOWDOWN = 2.5;

        static final int SMALL_BASELINE_CALLS = 30;
        static final int SMALL_BASELINE_EXCESS = 5;
        static final int SMALL_BASELINE_ARRIVALS_PER_COMPLETION = 2;

        /** The saturation test, which needs no baseline, repeats whenever the backlog's age has grown by this factor. */
        static final int SATURATION_AGE_FACTOR = 2;

        static final int SATURATION_MIN_COMPLETIONS = 6;
        static final double SATURATION_MAX_COMPLETION_GROWTH = 2.3;
        static final int SATURATION_ARRIVALS_PER_COMPLETION = 3;
        static final double SATURATION_LOG_LATENCY_RISE = 0.3;

        private Spike() {}
    }

    /** Parameters of {@code CusumOverloadDetector}. */
    static final class Cusum {
        static final double REFERENCE_LOAD = 0.85;

        /** The threshold is the completions in this time: at a high throughput, more certainty costs little time. */
        static final double THRESHOLD_NANOS = 2 * SECOND;

        static final int MIN_THRESHOLD_CALLS = 100;
        static final int MAX_THRESHOLD_CALLS = 600;
        static final long MIN_DURATION_NANOS = SECOND;

        /** Bounds one window's evidence, because a slowdown in the middle of a window looks like a queue. */
        static final double MAX_WINDOW_EVIDENCE = 5;

        static final double GROWTH_STEP_EVIDENCE = 0.8 * MAX_WINDOW_EVIDENCE;
        static final double MAX_EVIDENCE = 3 * MAX_WINDOW_EVIDENCE;
        static final double OVERLOAD_EVIDENCE = 2.2 * MAX_WINDOW_EVIDENCE;

        /** Below {@link #OVERLOAD_EVIDENCE}: the capacity may have grown, so each new queue needs a new window. */
        static final double MAX_RETAINED_EVIDENCE = 2 * MAX_WINDOW_EVIDENCE;

        static final double CONSTANT_CONCURRENCY_EVIDENCE = 0.8 * MAX_WINDOW_EVIDENCE;
        static final double CONSTANT_CONCURRENCY_THRESHOLD_SHARE = 0.25;

        private Cusum() {}
    }

    /** Parameters of {@code QueueGrowthDetector}. */
    static final class Growth {
        /** A window whose peak concurrency is between these multiples of the reference window's is ignored. */
        static final double MIN_STABLE_RATIO = 0.9;

        static final double MAX_STABLE_RATIO = 1.4;
        static final double MIN_LOG_LATENCY_RISE = 0.2;
        static final int OVERLOAD_STEPS = 6;

        private Growth() {}
    }

    /** Parameters of {@code SheddingController}. */
    static final class Shedding {
        static final double INITIAL_HEADROOM = 1.3;
        static final double MAX_HEADROOM = 2.5;
        static final double MAX_HEADROOM_STEP = 0.1;
        static final double GAIN_PER_WORKER = 0.01;
        static final double MAX_GAIN = 0.1;

        /** The target queue length, as a share of the calls in service and so of their latency. */
        static final double BASE_QUEUE_RATIO = 0.25;

        static final double MAX_QUEUE_RATIO = 0.44;
        static final int QUEUE_RATIO_PER_IDLE_SHARE = 6;

        /** The limit is binding if more than these shares of admissions reach it, and of time have no idle worker. */
        static final double BINDING_AT_LIMIT_SHARE = 0.02;

        static final double BINDING_SATURATED_SHARE = 0.75;
        static final int AT_LIMIT_HORIZON_CALLS = 100;

        /** The first probe waits for at most this many completions for each call that was in flight. */
        static final long DRAIN_COMPLETIONS_PER_CALL = 2;

        /** Shedding lasts for this time after {@code inFlight > BACKLOG_LIMIT_FACTOR × limit + BACKLOG_MARGIN}. */
        static final long MIN_NANOS_AFTER_BACKLOG = SECOND;

        static final long BACKLOG_LIMIT_FACTOR = 4;
        static final int BACKLOG_MARGIN = 100;

        /** A change of the service time by this factor means that the resource has changed. */
        static final double SERVICE_TIME_CHANGE_FACTOR = 1.6;

        /** A change of the estimate by {@code 1 / CAPACITY_CHANGE_DIVISOR} invalidates the reference service time. */
        static final int CAPACITY_CHANGE_DIVISOR = 5;

        private Shedding() {}
    }

    /** Parameters of {@code CapacityProbe}, and of its scheduling in {@code SheddingController}. */
    static final class Probe {
        static final double UPPER_FACTOR = 1.6;
        static final double UPPER_MARGIN = 1.5;
        static final double LOWER_FACTOR = 0.62;
        static final double MIN_LOWER_BOUND_RATIO = 0.7;
        static final int MIN_CALLS = 200;
        static final int CALLS_PER_WORKER = 5;
        static final double MIN_DURATION_NANOS = 500 * MILLISECOND;

        /** The share of the throughput that probes may cost. */
        static final double THROUGHPUT_BUDGET = 0.015;

        /** The bounds on the pause between probes, as multiples of a probe's length. */
        static final double MIN_PAUSE_LENGTHS = 2;

        static final double MAX_PAUSE_LENGTHS = 12;

        /** Above these uncertainties of the estimate, the pause is shortened or skipped. */
        static final double SHORT_PAUSE_UNCERTAINTY = 1.3;

        static final int SHORT_PAUSE_DIVISOR = 3;
        static final double NO_PAUSE_UNCERTAINTY = 1.8;

        /** After a probe that saw no queue, the next reaches this multiple of its lowest concurrency. */
        static final int RETRY_UPPER_FACTOR = 2;

        private Probe() {}
    }

    /** Parameters of {@code CpuLimit}. */
    public static final class Cpu {
        /** The bucket holds the permits of this time, and each higher priority may borrow as many again. */
        public static final double BURST_NANOS = 50 * MILLISECOND;

        public static final int CRITICAL_BURST_CALLS = 40;

        /** Some calls are always admitted, to show when shedding no longer helps or is no longer needed. */
        public static final double MIN_ADMITTED_SHARE = 0.002;

        public static final int MIN_WINDOW_COMPLETIONS = 10;
        public static final long MAX_WINDOW_NANOS = 3 * SECOND;
        public static final int MAX_CORRECTION = 4;
        public static final double CORRECTION_EXPONENT = 0.6;
        public static final double SATURATED_USAGE = 0.95;
        public static final double MAX_RATE_TO_ARRIVALS_RATIO = 1.5;

        private Cpu() {}
    }

    /** Parameters of {@code ThresholdAlgorithm}. */
    public static final class Threshold {
        public static final double SETPOINT_RATIO = 0.95;
        public static final int MAX_CORRECTION = 4;

        /** A backlog is draining while the mean concurrency is above this multiple of the limit, plus 1. */
        public static final int BACKLOG_LIMIT_FACTOR = 2;

        /** Multiples of the peak concurrency plus 1: the limit is removed above the first, and capped at the second. */
        public static final double RELEASE_PEAK_FACTOR = 3;

        public static final double MAX_PEAK_FACTOR = 4;

        private Threshold() {}
    }

    /** Parameters of {@code MaxLatencyAlgorithm}. */
    public static final class MaxLatency {
        public static final double MIN_WINDOW_NANOS = 250 * MILLISECOND;
        public static final double WINDOW_TO_THRESHOLD_RATIO = 4;

        /** A window with fewer completions is extended, up to the given factor. */
        public static final int MIN_WINDOW_COMPLETIONS = 50;

        public static final int MAX_WINDOW_EXTENSION = 4;

        private MaxLatency() {}
    }

    /** Parameters of {@code MaxLoadAlgorithm}. */
    public static final class MaxLoad {
        /** The time constant of the kernel's one-minute load average. */
        public static final double AVERAGE_TIME_CONSTANT_NANOS = 60 * SECOND;

        /** Two of the kernel's samples. */
        public static final long WINDOW_NANOS = 10 * SECOND;

        public static final double RECENT_WEIGHT = 0.8;
        public static final double AVERAGE_WEIGHT = 0.2;
        public static final int MAX_AVERAGE_TO_RECENT_RATIO = 2;

        private MaxLoad() {}
    }

    /** Parameters of {@code Sensor} and {@code CpuUsageReader}. */
    public static final class Sensors {
        public static final long POLL_PERIOD_NANOS = 500 * MILLISECOND;
        public static final int MAX_CONSECUTIVE_FAILURES = 10;

        /** The CPU quota of a running process can change, but rarely does. */
        public static final long QUOTA_REFRESH_NANOS = 30 * SECOND;

        private Sensors() {}
    }
}
