#include "formats/documents.hpp"

namespace inferbudget {
namespace {

std::string longest_list_of_objects(const Record& document) {
  std::string key;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < document.keys().size(); ++i) {
    const Value value = document[i];
    const Json* const json = std::get_if<Json>(&value);
    if (json == nullptr || !json->at(0).is_object() || document.keys()[i] == "errors") continue;
    const std::size_t length = simdjson::dom::array(*json).size();
    if (length > longest) std::tie(key, longest) = std::tie(document.keys()[i], length);
  }
  return key;
}

}  // namespace

DocumentBatch::DocumentBatch(Collector& collector, Role role, std::optional<Json> envelope)
    : mapping_(collector.mapping()),
      role_(role),
      envelope_(envelope),
      reshape_(find_reshaper(mapping_.reader)),
      batch_(collector) {}

void DocumentBatch::add_envelope(Json json, std::string_view key) {
  document_.begin(json);
  document_.end();
  batch_.add_document(document_, key);
}

void DocumentBatch::add(const JsonItem& item) {
  const bool is_auto = mapping_.records == kAutoRecords;
  const bool is_flat = mapping_.records.empty() || (is_auto && role_ == Role::one_of_many);
  if (role_ == Role::element || (is_flat && reshape_ == nullptr)) {
    record_.assign(item);
    record_.document = envelope_;
    return batch_.add(record_);
  }

  decoder_.reset();
  const Json json = decoder_.parse(item.root->text);
  Reshaping reshaping{json, document_, [&](Record& record) {
                        record.end();
                        record.document = json;
                        batch_.add(record);
                      }};
  document_.begin(json);
  if (reshape_ != nullptr) reshape_(reshaping);
  document_.end();
  const std::string path = is_flat ? "" : is_auto ? longest_list_of_objects(document_) : mapping_.records;
  if (path.empty()) return reshaping.is_envelope ? batch_.add_document(document_, "") : batch_.add(document_);
  const auto records = Binder(document_.keys(), false).field(path);
  if (records) {
    records->each(document_, [&](const Value& value) {
      if (!std::holds_alternative<Json>(value)) return;
      record_.begin(std::get<Json>(value));
      reshaping.emit(record_);
    });
  }
  batch_.add_document(document_, records && records->field ? document_.keys()[*records->field] : "");
}

}  // namespace inferbudget
