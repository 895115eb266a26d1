#include "model/spec/model_keys.h"

#include <fmt/core.h>

namespace railfab {

std::string_view models_catalog_text();

namespace {

constexpr int kMostLayers = 10'000;
constexpr int kWidestLayer = 1 << 20;
constexpr int kMostHeadsOrExperts = 1 << 14;

const YamlNode& model_presets() {
  static const YamlNode presets =
      parse_yaml({"catalog/models.yaml", std::string(models_catalog_text())});
  return presets;
}

YamlNode model_preset(const Text& name) {
  YamlNode preset = model_presets().children[choose_index(name, "the model", model_names())];
  std::erase_if(preset.children, [](const YamlNode& child) { return child.key.value == "source"; });
  relocate(preset, name.where);
  return preset;
}

Keys shape_keys(ModelShape& model) {
  const auto size = [](std::string_view name, int& target, int least, int most) {
    return Key{.name = name, .read = [&target, least, most](const Field& field) {
                 target = field.integer(least, most).value;
               }};
  };
  const auto read_latent = [&model, size](const Field& field) {
    LatentAttention& latent = model.latent.emplace();
    read_keys(field,
              {size("query", latent.query, 1, kWidestLayer), size("kv", latent.kv, 1, kWidestLayer),
               size("rope", latent.rope, 0, kWidestLayer)});
    if (latent.query == 0 || latent.kv == 0) {
      field.refuse("needs 'query' and 'kv'", "write it like {query: 1536, kv: 512, rope: 64}");
    }
  };
  const auto read_gated = [&model](const Field& field) {
    model.has_gated_ffn = parse_switch(field.text(), field.path);
  };
  return {{.name = "like", .read = [](const Field& /*field*/) {}},
          size("layers", model.layers, 1, kMostLayers),
          size("hidden", model.hidden, 1, kWidestLayer),
          size("heads", model.heads, 1, kMostHeadsOrExperts),
          size("kv_heads", model.kv_heads, 1, kMostHeadsOrExperts),
          size("head_size", model.head_size, 1, kWidestLayer),
          {.name = "latent_attention", .read = read_latent},
          size("ffn", model.ffn, 1, kWidestLayer),
          {.name = "gated_ffn", .read = read_gated},
          size("vocabulary", model.vocabulary, 1, 1 << 24),
          size("experts", model.experts, 1, kMostHeadsOrExperts),
          size("top_k", model.top_k, 1, kMostHeadsOrExperts),
          size("expert_ffn", model.expert_ffn, 1, kWidestLayer),
          size("shared_experts", model.shared_experts, 0, kMostHeadsOrExperts),
          size("dense_layers", model.dense_layers, 0, kMostLayers)};
}

void require_whole_shape(const Field& field, const ModelShape& model) {
  for (const char* key : {"layers", "hidden", "heads", "ffn", "vocabulary"}) {
    if (field.node.find(key) == nullptr) {
      field.refuse(fmt::format("has no '{}'", key),
                   "add it, or start from a preset with 'like: llama-3-70b'");
    }
  }
  if (model.kv_heads > model.heads) {
    field.refuse(fmt::format("has {} KV heads and only {} heads", model.kv_heads, model.heads),
                 "lower kv_heads");
  }
  if (model.head_size == 0 && model.hidden % model.heads != 0) {
    field.refuse(fmt::format("has {} heads, which do not divide its hidden size of {}", model.heads,
                             model.hidden),
                 "correct one of them, or give head_size");
  }
  if (model.experts == 0 && model.top_k + model.expert_ffn + model.shared_experts > 0) {
    field.refuse("describes experts, but does not say how many", "add 'experts'");
  }
  if (model.experts > 0 && (model.top_k == 0 || model.top_k > model.experts)) {
    field.refuse("needs the number of experts that a token visits",
                 fmt::format("give a top_k from 1 to {}", model.experts));
  }
  if (model.experts > 0 && model.dense_layers >= model.layers) {
    field.refuse("has no layer left for its experts", "lower dense_layers");
  }
}

}  // namespace

std::vector<std::string> model_names() { return keys_in(model_presets()); }

ModelShape read_model(const Field& field) {
  YamlNode sizes{YamlNode::Kind::map};
  if (field.node.kind != YamlNode::Kind::map) {
    sizes = model_preset(field.text());
  } else {
    if (const YamlNode* like = field.node.find("like")) {
      sizes = model_preset(Field{*like, field.path + ".like"}.text());
    }
    overlay(sizes, field.node);
  }
  sizes.key = field.node.key;
  sizes.where = field.node.where;

  ModelShape model;
  read_keys({sizes, field.path}, shape_keys(model));
  require_whole_shape({sizes, field.path}, model);
  model.kv_heads = model.kv_heads > 0 ? model.kv_heads : model.heads;
  model.head_size = model.head_size > 0 ? model.head_size : model.hidden / model.heads;
  model.expert_ffn = model.expert_ffn > 0 ? model.expert_ffn : model.ffn;
  return model;
}

}  // namespace railfab
