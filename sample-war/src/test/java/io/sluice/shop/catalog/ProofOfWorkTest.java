package io.sluice.shop.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.junit.jupiter.api.Test;

class ProofOfWorkTest {
    private final ProofOfWork proofOfWork = new ProofOfWork();
    private final ProofOfWork.Challenge issuedChallenge = proofOfWork.createChallenge();

    @Test
    void isValid_issuedChallenge_acceptsOnlyASolution() throws Exception {
        assertThat(proofOfWork.isValid(findProof(issuedChallenge.challenge(), true)))
                .isTrue();
        assertThat(proofOfWork.isValid(findProof(issuedChallenge.challenge(), false)))
                .isFalse();
    }

    @Test
    void isValid_modifiedExpiry_returnsFalse() throws Exception {
        assertThat(proofOfWork.isValid(findProof("9" + issuedChallenge.challenge(), true)))
                .isFalse();
    }

    @Test
    void isValid_challengeOfAnotherInstance_returnsFalse() throws Exception {
        assertThat(new ProofOfWork().isValid(findProof(issuedChallenge.challenge(), true)))
                .isFalse();
    }

    private String findProof(String challenge, boolean solved) throws NoSuchAlgorithmException {
        MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
        for (long nonce = 0; ; nonce++) {
            String proof = challenge + ":" + nonce;
            int zeroBits = 256 - new BigInteger(1, sha256.digest(proof.getBytes(UTF_8))).bitLength();
            if ((zeroBits >= issuedChallenge.zeroBits()) == solved) {
                return proof;
            }
        }
    }
}
