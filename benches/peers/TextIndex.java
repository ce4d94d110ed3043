import java.util.ArrayList;
import java.util.HashMap;

/** An inverted index in memory, whose documents are replaced while it answers ranked queries. */
final class TextIndex {
    /** A query reads only this many of a word's postings, the newest. */
    static final int NEWEST = 30;

    static final class Document {
        final int id;
        final String text;
        boolean deleted;
        Document(int id, String text) { this.id = id; this.text = text; }
    }

    record Posting(Document document, int count) {}

    /** The postings of deleted documents stay until they are half of the list. */
    static final class Postings {
        ArrayList<Posting> list = new ArrayList<>();
        int deleted;
    }

    final HashMap<String, Postings> index = new HashMap<>();

    /** Each word is followed by a space. Short words are the common ones, as by Zipf's law. */
    static String randomText(int words) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < words; i++) {
            int rank = Workloads.below(32 << Workloads.below(12));
            for (int rest = 26 + rank; rest > 0; rest /= 26) text.append((char) ('a' + rest % 26));
            text.append(' ');
        }
        return text.toString();
    }

    static HashMap<String, Integer> countWords(String text) {
        HashMap<String, Integer> counts = new HashMap<>();
        for (int start = 0, at = 0; at < text.length(); at++) {
            if (text.charAt(at) != ' ') continue;
            counts.merge(text.substring(start, at), 1, Integer::sum);
            start = at + 1;
        }
        return counts;
    }

    void add(Document document) {
        for (var word : countWords(document.text).entrySet()) {
            Postings postings = index.computeIfAbsent(word.getKey(), key -> new Postings());
            postings.list.add(new Posting(document, word.getValue()));
        }
    }

    void delete(Document document) {
        document.deleted = true;
        for (String word : countWords(document.text).keySet()) {
            Postings postings = index.get(word);
            if (2 * ++postings.deleted < postings.list.size()) continue;
            ArrayList<Posting> kept = new ArrayList<>();
            for (Posting posting : postings.list) if (!posting.document.deleted) kept.add(posting);
            postings.list = kept;
            postings.deleted = 0;
            if (kept.isEmpty()) index.remove(word);
        }
    }

    /** The best score in the upper half, and in the lower the newest document that has it. */
    long search(String query) {
        HashMap<Integer, Integer> scores = new HashMap<>();
        for (String word : countWords(query).keySet()) {
            Postings postings = index.get(word);
            if (postings == null) continue;
            int length = postings.list.size(), rarity = 1 + 1000 / length;
            for (int i = Math.max(0, length - NEWEST); i < length; i++) {
                Posting posting = postings.list.get(i);
                if (!posting.document.deleted) scores.merge(posting.document.id, rarity * posting.count, Integer::sum);
            }
        }
        long best = 0;
        for (var score : scores.entrySet()) best = Math.max(best, (long) score.getValue() << 32 | score.getKey());
        return best;
    }

    static void run(int size) {
        TextIndex index = new TextIndex();
        Document[] documents = new Document[size];
        for (int step = 0; step < 3 * size; step++) {
            int slot = step < size ? step : Workloads.below(size);
            if (documents[slot] != null) index.delete(documents[slot]);
            documents[slot] = new Document(step, randomText(10 + Workloads.below(50)));
            index.add(documents[slot]);
            Workloads.fold(index.search(randomText(3)));
        }
        LiveData.measure(index, documents);
        Workloads.fold(index.index.size());
    }
}
