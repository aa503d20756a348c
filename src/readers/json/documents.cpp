#include "readers/json/documents.hpp"

#include "readers/readers.hpp"

namespace inferbudget {
namespace {

/// A document's lists may have other things among their records.
void add_element(const Value& element, std::string_view list, RecordBatch& batch) {
  if (element.is_object()) batch.add({element, {}, list});
  for (const Value& inner : element.elements()) add_element(inner, list, batch);
}

class ElementBatch final : public Batch {
 public:
  ElementBatch(Collector& collector, const Value& document, std::string_view label) : label_(label), batch_(collector) {
    batch_.enter(document);
  }
  void add(const Record& record) override { add_element(record.whole, label_, batch_); }
  void commit(std::size_t first_line) override { batch_.commit(first_line); }

 private:
  std::string_view label_;
  RecordBatch batch_;
};

}  // namespace

std::vector<RecordList> record_lists(const Value& document, const Mapping& mapping) {
  std::vector<RecordList> lists;
  const Row fields = document.members();
  if (mapping.records != kAutoRecords) {
    for (const Accessor& records : Binder(fields).fields({mapping.records})) {
      const auto& steps = records.steps;
      lists.push_back({records, steps.empty() || (steps.size() == 1 && steps[0].key.empty() && !steps[0].index)});
    }
    return lists;
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Row elements = fields[i].elements();
    if (!elements.empty() && elements[0].is_object() && fields[i].key() != "errors")
      lists.push_back({{i}, true, fields[i].key()});
  }
  if (lists.size() == 1 && !is_warmup_list(lists[0].label)) lists[0].label = "";
  return lists;
}

DocumentBatch::DocumentBatch(Collector& collector, Standing standing)
    : mapping_(collector.mapping),
      standing_(standing),
      reshape_(reader_of(mapping_).reshape),
      is_flat_(reshape_ == nullptr && standing == Standing::one_of_many &&
               (mapping_.records.empty() || mapping_.records == kAutoRecords)),
      batch_(collector) {}

void DocumentBatch::add(const Record& record) {
  if (!record.whole.is_object()) {
    const Value field = record.whole.named("value");
    return batch_.add({{Value::Type::object, std::span(&field, 1)}});
  }
  if (is_flat_) return batch_.add(record);
  add_document(record.whole, [](const RecordList& /*list*/) { return false; });
}

void DocumentBatch::add_document(const Value& json, const std::function<bool(const RecordList&)>& read_elsewhere) {
  batch_.enter(json);
  Reshaping reshaping{json, Fields(json.members()), [&](const Record& record) { batch_.add(record); }};
  if (reshape_ != nullptr) reshape_(reshaping);
  const Record document = reshaping.document.record();
  const std::vector<RecordList> lists = record_lists(document.whole, mapping_);
  Keys holders;
  for (const RecordList& list : lists) {
    holders.insert(document.fields()[list.records.field].key());
    if (!read_elsewhere(list))
      list.records.each(document.fields(), [&](const Value& element) { add_element(element, list.label, batch_); });
  }
  batch_.enter({});
  if (reshaping.is_envelope || (mapping_.records == kAutoRecords ? !lists.empty() : !mapping_.records.empty()))
    return batch_.add_document(document, holders);
  standing_ == Standing::lone && (reshape_ != nullptr || !mapping_.records.empty()) ? batch_.add_lone(document)
                                                                                    : batch_.add(document);
}

std::unique_ptr<Batch> element_batch(Collector& collector, const Value& document, std::string_view label) {
  return std::make_unique<ElementBatch>(collector, document, label);
}

}  // namespace inferbudget
