package io.sluice;

import static io.sluice.model.Calls.assertPermit;
import static io.sluice.model.Calls.assertRejection;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.RecordingCall;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each test of a condition reads its attribute, so the number of reads shows how many rules a call has visited. */
class ConditionCostTest {
    private static final int RULE_COUNT = 250;

    private final RecordingCall call = new RecordingCall(Map.of(
            "principal", List.of("c77"),
            "header:Plan", List.of("paid"),
            "header:Key", List.of("k77-secret"),
            "via", List.of("other", "c77", "c77", "x77"),
            "ip", List.of("10.0.77.1"),
            "header:Address", List.of("2001:db8:77::1")));

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            when=principal is c#; 1
            when=principal is a#|b#|c#; 1
            when=principal is C# & ignore-case=true; 1
            when=via is c#|x#; 1
            when=caller is c#; 2
            when=header:Key is k#-*; 1
            when=ip is 10.0.#.1; 1
            when=ip is 10.0.#.0/24; 1
            when=header:Address is 2001:db8:#::/48; 1
            when=header:Plan is paid, principal is c#; 2
            when=principal is c#, header:Plan is paid; 2
            when=header:Plan is paid|plan#, principal is c#; 2
            when=header:Key is k*, ip is 10.0.0.0/8, principal is c#; 3
            when=principal is c# & unless=header:Plan is free; 2
            """)
    void call_ruleForEachCustomer_readsEachAttributeOnce(String conditions, int expectedReadCount) {
        try (EngineFixture fixture = createFixture("rate=1/h & response.quota-headers=true & " + conditions)) {
            assertPermit(fixture.guard.tryEnter(call));
            assertThat(call.drainReads()).hasSize(expectedReadCount);

            assertThat(assertRejection(fixture.guard.tryEnter(call)).rule()).isEqualTo("r77");
            assertThat(call.drainReads()).hasSize(expectedReadCount);

            assertThat(fixture.guard.getMatchingRules(call)).hasSize(1);
            assertThat(call.drainReads()).hasSize(expectedReadCount);

            assertThat(fixture.guard.getQuotas(call)).extracting(Quota::rule).containsExactly("r77");
            assertThat(call.drainReads()).hasSize(expectedReadCount);
        }
    }

    @Test
    void accessFilter_ruleForEachCustomer_readsOnlyTheMatchingRule() {
        try (EngineFixture fixture = createFixture("when=principal is c# & allow=ip is 10.1.#.0/24")) {
            assertThat(assertRejection(fixture.guard.tryEnter(call)).rule()).isEqualTo("r77");
            assertThat(call.drainReads()).containsExactly("principal", "ip");
        }
    }

    @Test
    void laterCondition_earlierConditionFails_isNotRead() {
        try (EngineFixture fixture = createFixture("rate=1/h & when=header:Plan is free, bean:tenant is c#")) {
            assertPermit(fixture.guard.tryEnter(call));
            assertThat(call.drainReads()).containsExactly("header:Plan");
        }
    }

    @Test
    void attribute_valueRepeated_visitsItsRulesOnce() {
        var repeating = new RecordingCall(Map.of("via", Collections.nCopies(100, "a"), "principal", List.of("c77")));
        try (EngineFixture fixture = createFixture("rate=1/h & when=via is a, via is a, principal is c#")) {
            assertPermit(fixture.guard.tryEnter(repeating));
            assertThat(repeating.drainReads()).containsExactly("via", "via", "principal");
        }
    }

    @Test
    void waiter_reloadAddsDenialForItsCustomer_isRejectedFromCapturedAttributes() {
        String template = "concurrency=1 & max-wait=1min & when=header:Plan is paid, principal is c#";
        try (EngineFixture fixture = createFixture(template)) {
            assertPermit(fixture.guard.tryEnter(call));
            CompletableFuture<Permit> waiter = fixture.guard.enterAsync(call);
            assertThat(waiter).isNotDone();
            call.drainReads();

            fixture.loadRules(createRules(_ -> template + " & deny=principal is *"));

            assertThat(waiter.handle((_, failure) -> failure).join()).isInstanceOf(RejectedException.class);
            assertThat(fixture.guard.stats().rejections())
                    .containsExactly(new Stats.RejectionCount("r77", Reason.DENIED, false, 1));
            assertThat(call.drainReads()).isEmpty();
        }
    }

    /** Each value selects a different set of rules at each depth, so a complete tree would have millions of nodes. */
    @Test
    void conditions_overlappingListsAtEveryDepth_matchWithBoundedIndex() {
        int valueCount = 24;
        IntFunction<String> createTemplate = ruleIndex -> IntStream.range(0, 8)
                .mapToObj(depth -> IntStream.range(0, valueCount)
                        .filter(value -> value != ruleIndex % valueCount)
                        .mapToObj(Integer::toString)
                        .collect(joining("|", "query:" + depth + " is ", "")))
                .collect(joining(", ", "rate=1/h & when=", ""));
        try (EngineFixture fixture = new EngineFixture(createRules(createTemplate))) {
            for (int offset = 0; offset < valueCount - 8; offset++) {
                int firstValue = offset;
                Call queryCall = name -> Integer.toString(firstValue + Integer.parseInt(name.substring(6)));
                assertThat(fixture.guard.getMatchingRules(queryCall)).hasSize((int) IntStream.range(0, RULE_COUNT)
                        .filter(i -> i % valueCount < firstValue || i % valueCount >= firstValue + 8)
                        .count());
            }
        }
    }

    private static EngineFixture createFixture(String template) {
        return new EngineFixture(createRules(_ -> template));
    }

    /** In a template, {@code &} separates properties and {@code #} is the rule's number. */
    private static String[] createRules(IntFunction<String> createTemplate) {
        Stream<String> rules = IntStream.range(0, RULE_COUNT)
                .boxed()
                .flatMap(i -> Stream.of(("resource=r & " + createTemplate.apply(i)).split(" & ", -1))
                        .map(property -> "r" + i + "." + property.replace("#", i.toString())));
        return Stream.concat(Stream.of("sluice.caller=principal"), rules).toArray(String[]::new);
    }
}
